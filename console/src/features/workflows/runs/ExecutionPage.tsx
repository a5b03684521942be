import { Button, Group, Tabs, Text } from "@mantine/core";
import { useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import {
  $api,
  formatNumber,
  Loaded,
  type Schemas,
  StatusBadge,
  TextLink,
  Time,
  usePathParams,
  useQueryParams,
  useSession,
} from "@/kit";
import { type Definitions, useDefinitions } from "../definitions";
import { Canvas } from "../graph/Canvas";
import { tallyOf } from "../graph/counts";
import { ActionIconTile } from "../graph/icons";
import { type Json, locate, openDocument, TRIGGER } from "../model/document";
import { SidePanel } from "../SidePanel";
import { TopBar } from "../TopBar";
import { useVersion } from "../versions/Changes";
import { actionTitle, cardSummary } from "../words/cards";
import classes from "../workflows.module.css";
import { executionInWords, totals } from "./Activity";
import { Commands } from "./Commands";
import { SentMessages } from "./Messages";
import { People } from "./People";

type Execution = Schemas["Execution"];

const isOver = (status?: string) => status === "completed" || status === "cancelled";
const FILTERS = {
  entered: undefined,
  here: undefined,
  stuck: "paused_error",
  completed: "completed",
  cancelled: "cancelled",
} as const;

/** Broadcasts and single messages run on workflows of Rumbo's own, which have no editor. */
function homeOf(key: string) {
  const id = /^\(broadcast-(.+)\)$/.exec(key)?.[1];
  if (id) return { to: "/broadcasts/$id", params: { id } as Record<string, string> };
  if (key.startsWith("(")) return { to: "/deliveries" };
  return { to: "/workflows/$key", params: { key }, search: { tab: "activity" } };
}

export default function ExecutionPage() {
  const { id } = usePathParams();
  const execution = $api.useQuery(
    "get",
    "/api/executions/{id}",
    { params: { path: { id } } },
    {
      // A cancelled execution's runs take a moment to end.
      refetchInterval: ({ state: { data } }) =>
        data && isOver(data.status) && !totals(data).here ? false : 1500,
    },
  );
  const version = useVersion(execution.data?.workflow ?? "", execution.data?.version);
  const definitions = useDefinitions();
  if (execution.data && version.data && definitions.data) {
    return (
      <Watched
        execution={execution.data}
        document={version.data.document}
        definitions={definitions.data}
      />
    );
  }
  return (
    <div className={classes.sheet}>
      <Loaded<unknown> query={[execution, version].find((one) => !one.data) ?? definitions}>
        {() => null}
      </Loaded>
    </div>
  );
}

function Watched({
  execution,
  document,
  definitions,
}: {
  execution: Execution;
  document: Json;
  definitions: Definitions;
}) {
  const { t } = useTranslation("workflows");
  const { id, workflow: key, status, version, refused } = execution;
  const doc = useMemo(() => openDocument(document), [document]);
  // In the address, so that coming back from a run finds the same card open.
  const [{ card: uid }, setSearch] = useQueryParams();
  const [filter, setFilter] = useState<(typeof FILTERS)[keyof typeof FILTERS]>();
  const chosen = useMemo(() => (uid ? [uid] : []), [uid]);
  function choose(card: string | undefined, only?: typeof filter) {
    setFilter(only);
    setSearch({ card });
  }
  const at = locate(doc, uid ?? "");
  const figures = totals(execution);
  const channel = definitions.actions[at?.card.action_type ?? ""]?.config_schema["x-channel"];
  const sends = useSession().can("deliveries:read") && (!at || Boolean(channel));
  // People pass through a message card at once, so what it sent is the thing to see.
  const tally = at && tallyOf({ id: at.card.uid, kind: "card", at }, doc, execution.steps);
  const isMessagesFirst = sends && tally && !tally.here && !tally.stuck;
  return (
    <>
      <TopBar
        up={
          <TextLink {...homeOf(key)} c="dimmed" truncate>
            {String(doc.name)}
          </TextLink>
        }
        title={executionInWords(execution)}
        status={<StatusBadge status={status} />}
        actions={
          !isOver(status) && (
            <Commands of="executions" id={id} paused={status === "paused"} stuck={figures.stuck} />
          )
        }
      >
        <Group gap={4} pb={8} ml={-8}>
          {Object.entries(FILTERS).map(([name, only]) => {
            const count = figures[name as keyof typeof figures];
            return (
              <Button
                key={name}
                variant="subtle"
                size="compact-sm"
                color={name === "stuck" && count ? "red" : "gray"}
                fw={400}
                onClick={() => choose(TRIGGER, only)}
              >
                {t(`totals.${name}`)}&nbsp;<b>{formatNumber(count)}</b>
              </Button>
            );
          })}
          {refused > 0 && (
            <Text c="dimmed" px={8} title={t("totals.refusedHint")}>
              {t("totals.refused")} <b>{formatNumber(refused)}</b>
            </Text>
          )}
          <Text c="dimmed" size="xs" ml="auto">
            {t("versions.number", { version })} · <Time at={execution.created_at} exact />
          </Text>
        </Group>
      </TopBar>
      <div className={classes.stage}>
        <Canvas
          {...{ doc, definitions, chosen }}
          counts={execution.steps}
          onChoose={(ids) => choose(ids.at(-1))}
        />
        {uid && (
          <SidePanel
            title={at ? actionTitle(at.card.action_type, definitions) : t("people.everyone")}
            icon={
              at && (
                <ActionIconTile type={at.card.action_type} definitions={definitions} size={28} />
              )
            }
            onClose={() => choose(undefined)}
          >
            {at && (
              <Text c="dimmed" mb="sm">
                {cardSummary(at.card, definitions)}
              </Text>
            )}
            <Tabs
              key={`${uid} ${filter}`}
              defaultValue={isMessagesFirst ? "messages" : "people"}
              keepMounted={false}
            >
              <Tabs.List mb="sm" display={sends ? undefined : "none"}>
                <Tabs.Tab value="people">{t("people.title")}</Tabs.Tab>
                <Tabs.Tab value="messages">{t("people.messages")}</Tabs.Tab>
              </Tabs.List>
              <Tabs.Panel value="people">
                <People execution={id} at={at} status={filter} />
              </Tabs.Panel>
              <Tabs.Panel value="messages">
                <SentMessages execution={id} at={at} />
              </Tabs.Panel>
            </Tabs>
          </SidePanel>
        )}
      </div>
    </>
  );
}
