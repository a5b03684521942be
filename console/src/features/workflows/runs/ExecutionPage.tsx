import { Button, Group, Text } from "@mantine/core";
import { useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import {
  $api,
  formatNumber,
  Loaded,
  type Schemas,
  Slot,
  StatusBadge,
  TextLink,
  Time,
  usePathParams,
  useQueryParams,
} from "@/kit";
import { type Definitions, useDefinitions } from "../definitions";
import { Canvas } from "../graph/Canvas";
import { ActionIconTile } from "../graph/icons";
import { type Json, locate, openDocument, TRIGGER } from "../model/document";
import { SidePanel } from "../SidePanel";
import { TopBar } from "../TopBar";
import { useVersion } from "../versions/Changes";
import { actionTitle, cardSummary } from "../words/cards";
import classes from "../workflows.module.css";
import { executionInWords, totals } from "./Activity";
import { Commands } from "./Commands";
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
  return (
    <>
      <TopBar
        up={
          <TextLink
            to="/workflows/$key"
            params={{ key }}
            search={{ tab: "activity" }}
            c="dimmed"
            truncate
          >
            {String(doc.name)}
          </TextLink>
        }
        title={executionInWords(execution)}
        status={<StatusBadge status={status} />}
        actions={
          <>
            <Slot name="execution.actions" props={{ execution }} />
            {!isOver(status) && (
              <Commands
                of="executions"
                id={id}
                paused={status === "paused"}
                stuck={figures.stuck}
              />
            )}
          </>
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
            <People key={`${uid} ${filter}`} execution={id} at={at} status={filter} />
          </SidePanel>
        )}
      </div>
    </>
  );
}
