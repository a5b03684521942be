import { Badge, Group, NativeSelect, SegmentedControl, SimpleGrid, Stack } from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import {
  $api,
  BarChart,
  DataTable,
  formatNumber,
  Loaded,
  type Schemas,
  Section,
  Stat,
} from "@/kit";
import { dayInWords, percent, type WorkflowProps } from "./shared";

const MEASURES = ["entered", "sent", "delivered", "clicked", "converted", "unsubscribed"] as const;

export default function Report({ workflow: { key } }: WorkflowProps) {
  const { t } = useTranslation("insights");
  const [days, setDays] = useState("30");
  const [measure, setMeasure] = useState("entered");
  const report = $api.useQuery("get", "/api/workflows/{key}/report", {
    params: { path: { key }, query: { days: Number(days) } },
  });
  const label = t(`report.measures.${measure}`);
  return (
    <Stack>
      <NativeSelect
        aria-label={t("report.period")}
        w={200}
        value={days}
        onChange={({ target }) => setDays(target.value)}
        data={["7", "30", "90", "365"].map((value) => ({
          value,
          label: t("report.days", { days: value }),
        }))}
      />
      <Loaded query={report}>
        {({ goal, totals, days: byDay, splits }) => (
          <>
            <SimpleGrid cols={{ base: 2, sm: 3, lg: 6 }}>
              {MEASURES.map((one) => (
                <Stat
                  key={one}
                  label={t(`report.measures.${one}`)}
                  value={formatNumber(totals[one])}
                  hint={
                    one === "converted"
                      ? (goal ?? t("report.noGoal"))
                      : one === "delivered" && t("report.confirmed")
                  }
                />
              ))}
            </SimpleGrid>
            <Section
              title={t("report.perDay")}
              actions={
                <SegmentedControl
                  size="xs"
                  aria-label={t("report.measure")}
                  value={measure}
                  onChange={setMeasure}
                  data={MEASURES.map((value) => ({ value, label: t(`report.measures.${value}`) }))}
                />
              }
            >
              <BarChart
                label={label}
                series={[{ key: measure, label, color: "brand" }]}
                bars={byDay.map(({ day, ...values }) => ({ label: dayInWords(day), values }))}
              />
            </Section>
            {splits.map((split) => (
              <Split key={split.step} split={split} hasGoal={Boolean(goal)} />
            ))}
          </>
        )}
      </Loaded>
    </Stack>
  );
}

function Split({ split, hasGoal }: { split: Schemas["SplitResult"]; hasGoal: boolean }) {
  const { t } = useTranslation("insights");
  const { step, branches, leader } = split;
  const verdict = leader ? "report.leads" : hasGoal ? "report.undecided" : "report.needsGoal";
  const title = t("report.split", { step });
  return (
    <Section title={title} description={t(verdict, { leader })}>
      <DataTable
        label={title}
        rows={branches}
        columns={[
          {
            header: t("report.branch"),
            cell: (row) => (
              <Group gap="xs">
                {row.step}
                {row.step === leader && <Badge color="green">{t("report.ahead")}</Badge>}
              </Group>
            ),
          },
          { header: t("report.people"), cell: (row) => formatNumber(row.people), align: "right" },
          {
            header: t("report.measures.converted"),
            cell: (row) => formatNumber(row.converted),
            align: "right",
          },
          { header: t("report.rate"), cell: (row) => percent(row.rate), align: "right" },
          {
            header: t("report.range"),
            cell: (row) => `${percent(row.low)} – ${percent(row.high)}`,
            align: "right",
          },
        ]}
      />
    </Section>
  );
}
