import { Alert, Group, NativeSelect, Progress, SimpleGrid, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { Message } from "@/features/deliveries/MessagePreview";
import WorkflowGraph from "@/features/workflows/WorkflowGraph";
import {
  BarChart,
  DataTable,
  formatDate,
  formatNumber,
  humanize,
  type Schemas,
  Section,
  Stat,
  StatusBadge,
  SubscriberLink,
  serverText,
} from "@/kit";
import { dayInWords, percent, sum } from "./shared";

type Props = { rehearsal: Schemas["Rehearsal"] };

const COLORS = ["brand", "teal", "orange", "grape", "cyan", "gray"];
const DAY = 86_400_000;

export function RehearsalResult({ rehearsal }: Props) {
  const { t } = useTranslation("insights");
  const { version, document, created_at } = rehearsal;
  const what = version ? t("version", { one: version }) : t("rehearsal.draft");
  return (
    <>
      <Text c="dimmed">{t("rehearsal.asOf", { what, at: formatDate(created_at) })}</Text>
      <Headline rehearsal={rehearsal} />
      <Section title={t("rehearsal.reach")}>
        <WorkflowGraph document={document} counts={rehearsal.step_counts} />
      </Section>
      {rehearsal.messages.length > 0 && (
        <Section title={t("rehearsal.perDay")}>
          <MessagesPerDay rehearsal={rehearsal} />
        </Section>
      )}
      <Section title={t("rehearsal.setbacks")}>
        <Setbacks rehearsal={rehearsal} />
      </Section>
      {rehearsal.samples.length > 0 && <Samples key={rehearsal.id} rehearsal={rehearsal} />}
    </>
  );
}

export function Headline({ rehearsal }: Props) {
  const { t } = useTranslation("insights");
  const { status, progress, people, refused, messages, setbacks, runs } = rehearsal;
  const turnedAway = sum(Object.values(refused));
  const hint = (key: string, count: number) => count > 0 && t(key, { amount: formatNumber(count) });
  return (
    <>
      {status === "running" && (
        <Stack gap={4} role="status">
          <Text c="dimmed">{t("rehearsal.running", { percent: percent(progress) })}</Text>
          <Progress value={progress * 100} aria-label={t("rehearsal.progress")} animated />
        </Stack>
      )}
      {status === "failed" && <Alert color="red">{serverText(rehearsal.error ?? "")}</Alert>}
      <SimpleGrid cols={{ base: 1, xs: 3 }}>
        <Stat
          label={t("rehearsal.enter")}
          value={formatNumber(people - turnedAway)}
          hint={[
            hint("rehearsal.refused.conditions", refused.conditions ?? 0),
            hint("rehearsal.refused.rule", turnedAway - (refused.conditions ?? 0)),
          ]
            .filter(Boolean)
            .join(" ")}
        />
        <Stat
          label={t("rehearsal.messages")}
          value={formatNumber(sum(messages.map((one) => one.count)))}
        />
        <Stat
          label={t("rehearsal.stopped")}
          value={formatNumber(sum(setbacks.map((one) => one.count)))}
          hint={hint("rehearsal.stuck", runs.paused_error ?? 0)}
        />
      </SimpleGrid>
    </>
  );
}

function MessagesPerDay({ rehearsal: { messages } }: Props) {
  const { t } = useTranslation("insights");
  const channels = [...new Set(messages.map((one) => one.channel))];
  const [first, last] = [messages[0], messages[messages.length - 1]].map((one) =>
    Date.parse(one.day),
  );
  // The days on which nothing leaves are shown too, and at least a week.
  const bars = Array.from({ length: Math.max((last - first) / DAY + 1, 7) }, (_, at) => {
    const day = new Date(first + at * DAY).toISOString().slice(0, 10);
    const sent = messages.filter((one) => one.day === day);
    return {
      label: dayInWords(day),
      values: Object.fromEntries(sent.map((one) => [one.channel, one.count])),
    };
  });
  const series = channels.map((key, at) => ({
    key,
    label: t(`channels.${key}`, humanize(key)),
    color: COLORS[at % COLORS.length],
  }));
  return <BarChart label={t("rehearsal.perDay")} series={series} bars={bars} />;
}

export function Setbacks({ rehearsal }: Props) {
  const { t } = useTranslation("insights");
  return (
    <DataTable
      label={t("rehearsal.setbacks")}
      rows={rehearsal.setbacks}
      empty={{ title: t("rehearsal.noSetbacks") }}
      columns={[
        { header: t("step"), cell: (row) => t("place", { step: row.step, n: row.action + 1 }) },
        { header: t("status"), cell: (row) => <StatusBadge status={row.kind} />, width: 120 },
        { header: t("rehearsal.reason"), cell: (row) => serverText(row.reason) },
        { header: t("rehearsal.count"), cell: (row) => formatNumber(row.count), align: "right" },
        {
          header: t("rehearsal.examples"),
          cell: (row) => (
            <Group gap="xs">
              {row.examples.map((id) => (
                <SubscriberLink key={id} id={id} />
              ))}
            </Group>
          ),
        },
      ]}
    />
  );
}

function Samples({ rehearsal: { samples } }: Props) {
  const { t } = useTranslation("insights");
  const [chosen, setChosen] = useState("0");
  const sample = samples[Number(chosen)];
  const options = samples.map(({ step, subscriber, at }, index) => ({
    value: `${index}`,
    label: [step, subscriber, formatDate(at)].filter(Boolean).join(" · "),
  }));
  const delivery = { ...sample, id: chosen } as unknown as Schemas["DeliveryDetail"];
  return (
    <Section
      title={t("rehearsal.samples")}
      description={sample.address}
      actions={
        <NativeSelect
          aria-label={t("rehearsal.samples")}
          data={options}
          value={chosen}
          onChange={({ target }) => setChosen(target.value)}
        />
      }
    >
      <Message delivery={delivery} />
    </Section>
  );
}
