import { Button, Menu, Modal, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { ChevronDown } from "lucide-react";
import { useTranslation } from "react-i18next";
import {
  api,
  confirm,
  download,
  Form,
  type Schemas,
  SubscriberPicker,
  useAction,
  useApiForm,
  useGo,
  useSession,
} from "@/kit";

export default function PersonMenu({ subscriber }: { subscriber: Schemas["Subscriber"] }) {
  const { t } = useTranslation("identity");
  const { can } = useSession();
  const go = useGo();
  const [merging, { open, close }] = useDisclosure();
  const { external_id } = subscriber;
  const name = subscriber.name || external_id;
  const params = { path: { external_id } };
  const save = useAction(() =>
    download(`/api/subscribers/${encodeURIComponent(external_id)}/export`, `${external_id}.json`),
  );
  const erase = useAction(() => api.DELETE("/api/subscribers/{external_id}", { params }), {
    success: t("erased"),
    onSuccess: () => go("/subscribers"),
  });
  const askToErase = async () => {
    const question = { title: t("eraseTitle", { name }), message: t("eraseHint") };
    if (await confirm({ ...question, confirmLabel: t("erase"), danger: true })) erase.mutate();
  };
  const merge = useApiForm({
    initialValues: { source: "" },
    submit: (body) => api.POST("/api/subscribers/{external_id}/merge", { params, body }),
    success: t("merged"),
    onSuccess: close,
  });
  if (!["write", "export", "erase"].some((verb) => can(`subscribers:${verb}`))) return null;
  return (
    <>
      <Menu position="bottom-end">
        <Menu.Target>
          <Button variant="default" rightSection={<ChevronDown size={15} />}>
            {t("more")}
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          {can("subscribers:write") && <Menu.Item onClick={open}>{t("mergeTitle")}</Menu.Item>}
          {can("subscribers:export") && (
            <Menu.Item onClick={() => save.mutate()}>{t("export")}</Menu.Item>
          )}
          {can("subscribers:erase") && (
            <Menu.Item c="red" onClick={askToErase}>
              {t("erase")}
            </Menu.Item>
          )}
        </Menu.Dropdown>
      </Menu>
      <Modal opened={merging} onClose={close} title={t("mergeTitle")}>
        <Form form={merge} onCancel={close} submitLabel={t("merge")}>
          <Text>{t("mergeHint", { name })}</Text>
          <SubscriberPicker
            label={t("duplicate")}
            required
            value={merge.values.source}
            onChange={(source) => merge.setValues({ source: source ?? "" })}
          />
        </Form>
      </Modal>
    </>
  );
}
