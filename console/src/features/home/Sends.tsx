import { Group, SimpleGrid, Stack, Text } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { BarChart, ChannelLabel, formatDate, formatNumber, Loaded, Section, Stat } from "@/kit";
import { sum, useDeliveryTotals, useRunTotals } from "./totals";

export function Figures({ days }: { days: number }) {
  const { t } = useTranslation("home");
  const totals = useDeliveryTotals(days).data;
  const workflows = useRunTotals().data?.items;
  const outcomes = Object.values(totals?.channels ?? {});
  const [sent, failed] = [sum(outcomes, (one) => one.sent), sum(outcomes, (one) => one.failed)];
  const share = formatNumber(failed / (sent + failed || 1), {
    style: "percent",
    maximumFractionDigits: 1,
  });
  return (
    <SimpleGrid cols={{ base: 1, xs: 3 }}>
      <Stat
        label={t("sent")}
        value={totals ? formatNumber(sent) : "—"}
        hint={t("lastDays", { days })}
      />
      <Stat
        label={t("failures")}
        value={totals ? formatNumber(failed) : "—"}
        hint={t("share", { share })}
      />
      <Stat
        label={t("inProgress")}
        value={workflows ? formatNumber(sum(workflows, (one) => one.in_progress)) : "—"}
        hint={t("inWorkflows", { count: workflows?.length ?? 0 })}
      />
    </SimpleGrid>
  );
}

export function Charts({ days }: { days: number }) {
  const { t } = useTranslation("home");
  const totals = useDeliveryTotals(days);
  const chart = (key: "sent" | "failed", label: string, color: string, height: number) => (
    <Loaded query={totals}>
      {(data) => (
        <BarChart
          label={label}
          height={height}
          empty={t(`nothing.${key}`)}
          series={[{ key, label, color }]}
          bars={Object.entries(data.days).map(([day, values]) => ({
            label: formatDate(day, "day", "UTC"),
            values,
          }))}
        />
      )}
    </Loaded>
  );
  const channels = Object.entries(totals.data?.channels ?? {}).filter(([, { sent }]) => sent);
  return (
    <Stack>
      <Section title={t("sentPerDay")}>
        {chart("sent", t("sent"), "brand", 190)}
        <Group mt="md" gap="lg">
          {channels.map(([channel, { sent }]) => (
            <Group key={channel} gap={6}>
              <Text c="dimmed">
                <ChannelLabel channel={channel} />
              </Text>
              <Text fw={500}>{formatNumber(sent)}</Text>
            </Group>
          ))}
        </Group>
      </Section>
      <Section title={t("failuresPerDay")}>{chart("failed", t("failures"), "red", 90)}</Section>
    </Stack>
  );
}
