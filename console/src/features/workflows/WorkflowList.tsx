import { Button, Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Plus, Workflow } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import {
  $api,
  DataTable,
  formatNumber,
  PageHeader,
  type Schemas,
  SearchInput,
  Slot,
  serverText,
  TextLink,
  Time,
  Toolbar,
  useGo,
  useQueryParams,
  useSession,
} from "@/kit";
import { useDefinitions } from "./definitions";
import { NewWorkflow } from "./NewWorkflow";
import { WorkflowMenu } from "./WorkflowMenu";
import { WorkflowStatus } from "./WorkflowStatus";
import { listQuery } from "./widgets/names";

const AT_A_TIME = 50;

export default function WorkflowList() {
  const { t } = useTranslation("workflows");
  const { can } = useSession();
  const go = useGo();
  const [{ search = "" }, setQuery] = useQueryParams();
  const [creating, setCreating] = useState(false);
  const [shown, setShown] = useState(AT_A_TIME);
  const list = useQuery(listQuery<Schemas["WorkflowSummary"]>("workflows"));
  const triggers = useDefinitions().data?.triggers;
  const activity = $api.useQuery(
    "get",
    "/api/workflow-activity",
    {},
    { enabled: can("runs:read"), refetchInterval: 5000 },
  );
  const inside = new Map(activity.data?.items.map((one) => [one.workflow, one]));
  const rows = list.data?.filter((one) =>
    `${one.name} ${one.key}`.toLowerCase().includes(search.toLowerCase()),
  );
  const create = can("workflows:write") && (
    <Button leftSection={<Plus size={16} />} onClick={() => setCreating(true)}>
      {t("list.new")}
    </Button>
  );
  return (
    <>
      <PageHeader
        title={t("title")}
        description={t("list.description")}
        actions={
          <>
            <Slot name="workflows.actions" />
            {create}
          </>
        }
      />
      {Boolean(list.data?.length) && (
        <Toolbar>
          <SearchInput value={search} onChange={(typed) => setQuery({ search: typed })} />
        </Toolbar>
      )}
      <DataTable
        label={t("title")}
        rows={rows?.slice(0, shown)}
        error={list.error}
        retry={list.refetch}
        filtered={Boolean(search)}
        empty={{ icon: Workflow, title: t("list.empty"), description: t("list.emptyHint") }}
        onRowClick={({ key }) => go("/workflows/$key", { params: { key } })}
        columns={[
          {
            header: t("name"),
            cell: ({ key, name }) => (
              <TextLink to="/workflows/$key" params={{ key }} fw={500}>
                {name}
              </TextLink>
            ),
          },
          {
            header: t("status"),
            cell: (row) => (
              <Group gap="xs">
                <WorkflowStatus workflow={row} />
                {row.version && row.has_unpublished_changes && (
                  <Text size="xs" c="dimmed">
                    {t("state.edited")}
                  </Text>
                )}
              </Group>
            ),
          },
          {
            header: t("trigger.title"),
            cell: ({ trigger_type: type }) => serverText(triggers?.[type ?? "manual"]?.label ?? ""),
          },
          {
            header: t("list.inside"),
            cell: ({ key }) => {
              const { inside: count = 0, stuck = 0 } = inside.get(key) ?? {};
              return (
                <Group gap="xs">
                  {count ? formatNumber(count) : "—"}
                  {stuck > 0 && (
                    <TextLink
                      to="/workflows/$key"
                      params={{ key }}
                      search={{ tab: "activity" }}
                      c="red"
                      fz="xs"
                    >
                      {formatNumber(stuck)} {t("counts.stuck", { count: stuck })}
                    </TextLink>
                  )}
                </Group>
              );
            },
          },
          { header: t("list.edited"), cell: (row) => <Time at={row.updated_at} /> },
          { cell: (row) => <WorkflowMenu workflow={row} />, width: 56 },
        ]}
      />
      {rows && rows.length > shown && (
        <Button variant="default" size="xs" mt="sm" onClick={() => setShown(shown + AT_A_TIME)}>
          {t("list.more")}
        </Button>
      )}
      {creating && <NewWorkflow onClose={() => setCreating(false)} />}
    </>
  );
}
