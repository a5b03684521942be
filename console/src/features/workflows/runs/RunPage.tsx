import { Alert, Code, Grid, Stack, Text } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import { useTranslation } from "react-i18next";
import {
  $api,
  Details,
  Loaded,
  PageHeader,
  type Schemas,
  Section,
  Slot,
  StatusBadge,
  SubscriberLink,
  serverText,
  TextLink,
  Time,
  usePathParams,
  useSession,
} from "@/kit";
import { useDefinitions } from "../definitions";
import { isObject, openDocument } from "../model/document";
import { useVersion } from "../versions/Changes";
import { pathInWords, valueInWords } from "../words/text";
import { Commands } from "./Commands";
import { RunMessages } from "./Messages";
import { Trail } from "./Trail";

const MOST_VALUES = 100;
const PLUMBING = /^(workflow\.|comms\.last_\w+_id|trigger\.(type|entity_id|actor\.(id|type)))/;

const leaves = (value: unknown, path: string): [string, unknown][] =>
  isObject(value)
    ? Object.entries(value).flatMap(([name, one]) => leaves(one, path ? `${path}.${name}` : name))
    : [[path, value]];

/** A list of records, such as invoices, is folded: as a sentence it could not be read. */
function Value({ value }: { value: unknown }) {
  const { t } = useTranslation("workflows");
  if (!Array.isArray(value) || !value.some(isObject)) return valueInWords(value).slice(0, 500);
  return (
    <details>
      <summary>{t("run.items", { count: value.length })}</summary>
      <Code block style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
        {JSON.stringify(value, null, 1)}
      </Code>
    </details>
  );
}

export default function RunPage() {
  const { id } = usePathParams();
  const run = $api.useQuery(
    "get",
    "/api/runs/{id}",
    { params: { path: { id } } },
    { refetchInterval: ({ state }) => (state.data?.ended_at ? false : 2000) },
  );
  return <Loaded query={run}>{(data) => <Run run={data} />}</Loaded>;
}

function Run({ run }: { run: Schemas["RunDetail"] }) {
  const { t } = useTranslation("workflows");
  const { can } = useSession();
  const { id, workflow: key, version, subscriber, status, paused, error } = run;
  const name = run.subscriber_name || subscriber;
  const doc = openDocument(useVersion(key, version).data?.document ?? { name: key });
  const values = leaves(run.context, "").filter(
    ([path, value]) => !PLUMBING.test(path) && value != null,
  );
  return (
    <>
      <PageHeader
        title={name ? t("run.of", { name }) : t("run.title", { id })}
        back={{ to: "/executions/$id", params: { id: run.execution_id }, label: String(doc.name) }}
        badge={<StatusBadge status={paused ? "paused" : status} />}
        actions={
          !run.ended_at && (
            <Commands of="runs" {...{ id, paused }} stuck={Number(status === "paused_error")} />
          )
        }
      />
      {error && (
        <Alert color="red" mb="md" title={t("run.stopped")} icon={<CircleAlert size={18} />}>
          {serverText(error)}
        </Alert>
      )}
      <Grid>
        <Grid.Col span={{ base: 12, md: 8 }}>
          <Stack>
            <Section title={t("trail.title")}>
              <Loaded query={useDefinitions()}>
                {(definitions) =>
                  run.trail.length ? (
                    <Trail {...{ run, doc, definitions }} />
                  ) : (
                    <Text c="dimmed">{t("trail.empty")}</Text>
                  )
                }
              </Loaded>
            </Section>
            {can("deliveries:read") && <RunMessages run={run} />}
            <Slot name="run.page" props={{ run }} />
          </Stack>
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 4 }}>
          <Stack>
            <Section title={t("run.details")}>
              <Details
                items={[
                  [t("subscriber"), <SubscriberLink key="who" id={subscriber} />],
                  [
                    t("versions.version"),
                    key.startsWith("(") ? (
                      version
                    ) : (
                      <TextLink
                        key="version"
                        to="/workflows/$key"
                        params={{ key }}
                        search={{ tab: "versions", version: String(version) }}
                      >
                        {t("versions.number", { version })}
                      </TextLink>
                    ),
                  ],
                  [t("executions.started"), <Time key="start" at={run.created_at} exact />],
                  run.ended_at
                    ? [t("run.ended"), <Time key="end" at={run.ended_at} exact />]
                    : [t("run.until"), <Time key="wake" at={run.wake_at} exact />],
                ]}
              />
            </Section>
            <Section title={t("run.data")}>
              <Details
                items={values
                  .slice(0, MOST_VALUES)
                  .map(([path, value]) => [pathInWords(path), <Value key={path} value={value} />])}
              />
            </Section>
          </Stack>
        </Grid.Col>
      </Grid>
    </>
  );
}
