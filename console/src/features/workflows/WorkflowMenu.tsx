import { ActionIcon, Menu } from "@mantine/core";
import { CopyPlus, Ellipsis, Power, Trash2 } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api, confirm, dataOf, type Schemas, useAction, useGo, useSession } from "@/kit";
import { createWorkflow } from "./NewWorkflow";

interface MenuProps {
  workflow: Schemas["WorkflowSummary"];
  /** Lets an open editor save first. */
  before?: () => Promise<unknown>;
}

export function WorkflowMenu({ workflow: { key, name, version, enabled }, before }: MenuProps) {
  const { t } = useTranslation("workflows");
  const { can } = useSession();
  const go = useGo();
  const address = { params: { path: { key } } };
  const toggle = useAction(
    () => api.POST(`/api/workflows/{key}/${enabled ? "disable" : "enable"}`, address),
    {
      success: t(enabled ? "menu.switchedOff" : "menu.switchedOn"),
    },
  );
  const duplicate = useAction(
    async () => {
      await before?.();
      const { draft } = await dataOf(api.GET("/api/workflows/{key}", address));
      return createWorkflow({ ...draft, name: t("menu.copyOf", { name }) });
    },
    { onSuccess: (copy) => go("/workflows/$key", { params: { key: copy.key } }) },
  );
  const remove = useAction(
    async () => {
      await before?.();
      await api.DELETE("/api/workflows/{key}", address);
    },
    { success: t("deleted"), onSuccess: () => go("/workflows") },
  );
  async function askToRemove() {
    const question = { title: t("menu.deleteTitle", { name }), message: t("menu.deleteHint") };
    if (await confirm({ ...question, confirmLabel: t("delete"), danger: true })) remove.mutate();
  }
  const [mayWrite, maySwitch] = [
    can("workflows:write"),
    can("workflows:publish") && Boolean(version),
  ];
  if (!mayWrite && !maySwitch) return null;
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <ActionIcon aria-label={t("menu.label", { name })}>
          <Ellipsis size={17} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {mayWrite && (
          <Menu.Item leftSection={<CopyPlus size={15} />} onClick={() => duplicate.mutate()}>
            {t("edit.duplicate")}
          </Menu.Item>
        )}
        {maySwitch && (
          <Menu.Item leftSection={<Power size={15} />} onClick={() => toggle.mutate()}>
            {t(enabled ? "menu.switchOff" : "menu.switchOn")}
          </Menu.Item>
        )}
        {mayWrite && !version && (
          <Menu.Item color="red" leftSection={<Trash2 size={15} />} onClick={askToRemove}>
            {t("delete")}
          </Menu.Item>
        )}
      </Menu.Dropdown>
    </Menu>
  );
}
