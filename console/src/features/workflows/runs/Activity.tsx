import { Stack, Text, Title } from "@mantine/core";
import { Activity as Pulse } from "lucide-react";
import { useTranslation } from "react-i18next";
import { formatNumber, PagedTable, type Schemas, StatusBadge, TextLink, Time, useGo } from "@/kit";
import type { Workflow } from "../editor/draft";
import { audienceInWords, say } from "../words/text";

type Execution = Schemas["ExecutionSummary"];

export function totals({ runs }: Execution) {
  const {
    completed = 0,
    cancelled = 0,
    paused_error: stuck = 0,
    ...live
  } = runs as Record<string, number>;
  const here = Object.values(live).reduce((sum, count) => sum + count, 0);
  return { entered: here + stuck + completed + cancelled, here, stuck, completed, cancelled };
}

export const executionInWords = ({ kind, audience }: Execution) =>
  kind === "triggered"
    ? say("executions.triggered")
    : `${say(`executions.${kind}`, { defaultValue: say("executions.manual") })} · ${audienceInWords(audience)}`;

export function Activity({ workflow }: { workflow: Workflow }) {
  const { t } = useTranslation("workflows");
  const go = useGo();
  const figure = (name: keyof ReturnType<typeof totals>) => ({
    header: t(`totals.${name}`),
    align: "right" as const,
    cell: (row: Execution) => {
      const count = totals(row)[name];
      return (
        <Text c={name === "stuck" && count ? "red" : count ? undefined : "dimmed"}>
          {formatNumber(count)}
        </Text>
      );
    },
  });
  return (
    <Stack gap="sm">
      <Title order={2}>{t("executions.title")}</Title>
      <PagedTable
        label={t("executions.title")}
        path="/api/executions"
        query={{ workflow: workflow.key }}
        refetchInterval={3000}
        empty={{
          icon: Pulse,
          title: t("executions.empty"),
          description: t(workflow.version ? "executions.emptyHint" : "executions.unpublishedHint"),
        }}
        onRowClick={({ id }) => go("/executions/$id", { params: { id } })}
        columns={[
          {
            header: t("executions.one"),
            cell: (row) => (
              <TextLink to="/executions/$id" params={{ id: row.id }} fw={500}>
                {executionInWords(row)}
              </TextLink>
            ),
          },
          { header: t("status"), cell: (row) => <StatusBadge status={row.status} /> },
          { header: t("versions.version"), cell: (row) => row.version },
          ...(["entered", "here", "stuck", "completed"] as const).map(figure),
          { header: t("executions.started"), cell: (row) => <Time at={row.created_at} /> },
        ]}
      />
    </Stack>
  );
}
