import { Group, Stack, Text, Timeline } from "@mantine/core";
import { Check, X } from "lucide-react";
import { useTranslation } from "react-i18next";
import {
  $api,
  formatDate,
  Loaded,
  type Schemas,
  Section,
  StatusBadge,
  SubscriberPicker,
  serverText,
  TextLink,
  Time,
  useQueryParams,
} from "@/kit";
import type { WorkflowProps } from "./shared";

export function useWhy(key: string, subscriber: string | null | undefined) {
  const language = useTranslation().i18n.language === "es" ? "es" : "en";
  return $api.useQuery(
    "get",
    "/api/workflows/{key}/why",
    { params: { path: { key }, query: { subscriber: subscriber ?? "", language } } },
    { enabled: Boolean(subscriber) },
  );
}

/** The server leaves the causes of failures in English, and the «labels» of actions. */
const translated = (text: string) =>
  serverText(text).replace(/«([^»]+)»/g, (_, label) => `«${serverText(label)}»`);

export default function Why({ workflow }: WorkflowProps) {
  const { t } = useTranslation("insights");
  const [{ subscriber }, setSearch] = useQueryParams();
  const why = useWhy(workflow.key, subscriber);
  return (
    <Stack maw={820}>
      <Section title={t("why.title")} description={t("why.description")}>
        <SubscriberPicker
          maw={360}
          value={subscriber}
          onChange={(id) => setSearch({ subscriber: id ?? undefined })}
        />
      </Section>
      {subscriber && (
        <Loaded query={why}>
          {({ summary, runs, refusals }) => (
            <>
              <Section title={t("why.inShort")}>
                <Said line={summary} />
              </Section>
              {runs.map((run) => (
                <Section
                  key={run.run_id}
                  title={t("why.entered", { at: formatDate(run.entered_at) })}
                  actions={
                    <>
                      <StatusBadge status={run.status} />
                      <TextLink to="/runs/$id" params={{ id: run.run_id }}>
                        {t("why.openRun")}
                      </TextLink>
                    </>
                  }
                >
                  <Lines lines={[...run.lines, ...(run.next ? [run.next] : [])]} />
                </Section>
              ))}
              {refusals.length > 0 && (
                <Section title={t("why.refusals")}>
                  <Lines lines={refusals} />
                </Section>
              )}
            </>
          )}
        </Loaded>
      )}
    </Stack>
  );
}

function Lines({ lines }: { lines: Schemas["Line"][] }) {
  return (
    <Timeline bulletSize={12} lineWidth={2}>
      {lines.map((line, at) => (
        <Timeline.Item key={at} mt={at ? "sm" : 0}>
          <Text size="xs" c="dimmed">
            {line.at && <Time at={line.at} exact />}
            {line.at && line.step && " · "}
            {line.step}
          </Text>
          <Said line={line} />
        </Timeline.Item>
      ))}
    </Timeline>
  );
}

export function Said({ line }: { line: Schemas["Line"] }) {
  return (
    <Stack gap={2} style={{ overflowWrap: "anywhere" }}>
      <Text>{translated(line.text)}</Text>
      {line.findings.map(({ held, text }, at) => {
        const Icon = held ? Check : X;
        return (
          <Group key={at} gap={6} wrap="nowrap">
            <Icon size={14} color={`var(--mantine-color-${held ? "green" : "red"}-6)`} />
            <Text c="dimmed">{serverText(text)}</Text>
          </Group>
        );
      })}
    </Stack>
  );
}
