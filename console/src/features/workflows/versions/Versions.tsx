import { Anchor, Badge, Button, Group, Stack } from "@mantine/core";
import { History } from "lucide-react";
import { useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { confirm, Loaded, notify, PagedTable, Time, useQueryParams } from "@/kit";
import type { Definitions } from "../definitions";
import { CardPanel } from "../editor/CardPanel";
import { Draft } from "../editor/draft";
import { TriggerPanel } from "../editor/TriggerPanel";
import { Canvas } from "../graph/Canvas";
import { type Json, locate, TRIGGER } from "../model/document";
import { SidePanel } from "../SidePanel";
import classes from "../workflows.module.css";
import { Changes, useVersion } from "./Changes";

interface VersionsProps {
  draft: Draft;
  definitions: Definitions;
  editable: boolean;
}

export function Versions(props: VersionsProps) {
  const { t } = useTranslation("workflows");
  const [search, setSearch] = useQueryParams();
  const { key, version: live } = props.draft.state.saved.workflow;
  const version = Number(search.version) || undefined;
  const shown = useVersion(key, version);
  const open = (number: number) => setSearch({ version: String(number) });
  if (version) {
    return (
      <Loaded query={shown}>
        {({ document }) => <Version key={version} {...props} {...{ version, document }} />}
      </Loaded>
    );
  }
  return (
    <div className={classes.sheet}>
      <PagedTable
        label={t("tabs.versions")}
        path="/api/workflows/{key}/versions"
        params={{ key }}
        empty={{ icon: History, title: t("versions.empty"), description: t("versions.emptyHint") }}
        onRowClick={(row) => open(row.version)}
        columns={[
          {
            header: t("versions.version"),
            cell: (row) => (
              <Group gap="xs">
                <Anchor component="button" onClick={() => open(row.version)}>
                  {t("versions.number", { version: row.version })}
                </Anchor>
                {row.version === live && <Badge color="green">{t("versions.latest")}</Badge>}
              </Group>
            ),
          },
          { header: t("versions.by"), cell: (row) => row.published_by.name },
          { header: t("versions.at"), cell: (row) => <Time at={row.published_at} exact /> },
        ]}
      />
    </div>
  );
}

function Version({
  draft,
  definitions,
  editable,
  version,
  document,
}: VersionsProps & { version: number; document: Json }) {
  const { t } = useTranslation("workflows");
  const [, setSearch] = useQueryParams();
  const [chosen, setChosen] = useState<string[]>([]);
  const { workflow } = draft.state.saved;
  // The editor's own panels show it, with every control disabled.
  const [frozen] = useState(() => new Draft({ ...workflow, draft: document }));
  const { doc } = frozen;
  const at = useMemo(() => locate(doc, chosen[0]), [doc, chosen]);
  const panel = {
    draft: frozen,
    definitions,
    problems: [],
    disabled: true,
    onClose: () => setChosen([]),
  };

  async function restore() {
    const question = {
      title: t("versions.restoreTitle", { version }),
      message: t("versions.restoreHint"),
    };
    if (!(await confirm({ ...question, confirmLabel: t("versions.restore") }))) return;
    draft.edit(() => doc);
    notify(t("versions.restored", { version }));
    setSearch({ tab: undefined, version: undefined });
  }

  return (
    <div className={classes.stage}>
      <Canvas {...{ doc, definitions, chosen }} onChoose={(ids) => setChosen(ids.slice(-1))} />
      {chosen[0] === TRIGGER && <TriggerPanel {...panel} />}
      {at && <CardPanel key={at.card.uid} {...panel} at={at} tools={null} />}
      {!chosen.length && (
        <SidePanel
          title={t("versions.number", { version })}
          onClose={() => setSearch({ version: undefined })}
        >
          <Stack>
            {editable && (
              <Button variant="default" leftSection={<History size={15} />} onClick={restore}>
                {t("versions.restore")}
              </Button>
            )}
            <Changes workflowKey={workflow.key} {...{ version, doc, definitions }} />
          </Stack>
        </SidePanel>
      )}
    </div>
  );
}
