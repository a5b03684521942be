import { ActionIcon, Badge, Button, Tooltip } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { useBlocker } from "@tanstack/react-router";
import { History, Send, Trash2 } from "lucide-react";
import { useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import {
  $api,
  ApiError,
  api,
  confirm,
  dataOf,
  Loaded,
  PageHeader,
  type Schemas,
  useAction,
  useGo,
  usePathParams,
  useQueryParams,
  useSession,
} from "@/kit";
import type { Document, Locale } from "./document";
import { Fields } from "./Fields";
import { Preview, usePreview } from "./Preview";
import { TestSend } from "./TestSend";
import classes from "./templates.module.css";
import { Versions } from "./Versions";

export default function TemplateEditor() {
  const { key } = usePathParams();
  const template = $api.useQuery(
    "get",
    "/api/templates/{key}",
    { params: { path: { key } } },
    { gcTime: 0 },
  );
  return <Loaded query={template}>{(data) => <Editor template={data} />}</Loaded>;
}

function Editor({ template }: { template: Schemas["TemplateDetail"] }) {
  const { t } = useTranslation("templates");
  const go = useGo();
  const writes = useSession().can("templates:write");
  const [{ version: viewed }, setQuery] = useQueryParams();
  const path = { key: template.key };
  // The version that the edits began from, which a refetch must not move.
  const [base, setBase] = useState({
    version: template.version,
    document: template.document as Document,
  });
  const [document, setDocument] = useState(base.document);
  const [chosenLocale, setLocale] = useState<Locale>(null);
  const [testing, setTesting] = useState(false);
  const locale = chosenLocale && document.locales?.[chosenLocale] ? chosenLocale : null;
  const changed = JSON.stringify(document) !== JSON.stringify(base.document);
  const preview = usePreview(document, locale, setLocale);
  const deleted = useRef(false);

  const put = (body: Document, version?: number) =>
    dataOf(api.PUT("/api/templates/{key}", { params: { path, query: { version } }, body }));
  const save = useAction(
    async (sent: Document) => {
      const saved = await put(sent, base.version).catch(async (error) => {
        const question = {
          title: t("conflict.title"),
          message: t("conflict.hint"),
          confirmLabel: t("conflict.confirm"),
        };
        if (error instanceof ApiError && error.status === 409 && (await confirm(question)))
          return put(sent);
        throw error;
      });
      setBase({ version: saved.version, document: sent });
    },
    { success: t("savedLive") },
  );
  const remove = useAction(() => api.DELETE("/api/templates/{key}", { params: { path } }), {
    success: t("deleted"),
    onSuccess: () => {
      deleted.current = true;
      return go("/templates");
    },
  });
  const askToRemove = async () => {
    const question = { title: t("deleteTitle", { name: template.name }), message: t("deleteHint") };
    if (await confirm({ ...question, confirmLabel: t("delete"), danger: true })) remove.mutate();
  };
  const canSave = writes && changed && !save.isPending;
  useHotkeys([["mod+S", () => canSave && save.mutate(document)]], [], true);
  useBlocker({
    disabled: !canSave,
    shouldBlockFn: async ({ current, next }) =>
      !deleted.current &&
      current.pathname !== next.pathname &&
      !(await confirm({
        title: t("leave.title"),
        message: t("leave.hint"),
        confirmLabel: t("leave.confirm"),
        danger: true,
      })),
  });

  const refused =
    save.error instanceof ApiError && save.variables === document ? save.error.errors : [];
  const users = template.used_by.join(", ");
  return (
    <>
      <div className={classes.header}>
        <PageHeader
          title={template.name}
          back={{ to: "/templates", label: t("title") }}
          description={
            users && t(template.is_layout ? "usedByTemplates" : "usedByWorkflows", { users })
          }
          badge={
            <>
              <Badge color="gray">{t("versionNumber", { version: base.version })}</Badge>
              {changed && <Badge color="orange">{t("unsaved")}</Badge>}
            </>
          }
          actions={
            <>
              {writes && (
                <Tooltip label={t("delete")}>
                  <ActionIcon size="lg" aria-label={t("delete")} onClick={askToRemove}>
                    <Trash2 size={16} />
                  </ActionIcon>
                </Tooltip>
              )}
              <Button
                variant="default"
                leftSection={<History size={15} />}
                onClick={() => setQuery({ version: String(template.version) })}
              >
                {t("versions.title")}
              </Button>
              {writes && (
                <>
                  <Button
                    variant="default"
                    leftSection={<Send size={15} />}
                    onClick={() => setTesting(true)}
                  >
                    {t("test.title")}
                  </Button>
                  <Button
                    disabled={!changed}
                    loading={save.isPending}
                    onClick={() => save.mutate(document)}
                  >
                    {t("save")}
                  </Button>
                </>
              )}
            </>
          }
        />
      </div>
      <div className={classes.panes}>
        <Fields
          document={document}
          onChange={setDocument}
          locale={locale}
          onLocale={setLocale}
          faults={refused.length ? refused : preview.faults}
          readOnly={!writes}
        />
        <Preview {...preview} isLayout={template.is_layout} />
      </div>
      {testing && <TestSend asked={preview.asked} onClose={() => setTesting(false)} />}
      {viewed && (
        <Versions
          templateKey={template.key}
          version={Number(viewed)}
          onChoose={(version) => setQuery({ version: version?.toString() })}
          onRestore={writes ? setDocument : undefined}
        />
      )}
    </>
  );
}
