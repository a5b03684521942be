import { Group, Text, Timeline } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { formatDate, humanize, type Schemas, serverText, Time } from "@/kit";
import type { Definitions } from "../definitions";
import { ActionIconTile } from "../graph/icons";
import { type Card, cardAt, type Doc, GOTO, isObject } from "../model/document";
import { linksOf } from "../model/registry";
import { actionTitle, cardSummary, wayInWords } from "../words/cards";
import { say, valueInWords } from "../words/text";

type Entry = Schemas["TrailEntry"];

/** The values that a branch's conditions read, however deep its cases nest them. */
const valuesSeen = (saw: unknown): unknown[] =>
  !Array.isArray(saw) ? [] : typeof saw[0] === "boolean" ? [saw[1]] : saw.flatMap(valuesSeen);

function outcomeInWords(
  { outcome, detail }: Entry,
  card: Card | undefined,
  definitions: Definitions,
) {
  if (outcome === "waiting")
    return detail ? say("trail.until", { at: formatDate(String(detail)) }) : "";
  if (outcome === "went_to" && isObject(detail)) {
    const link =
      card && linksOf(card, definitions.actions).find((one) => one.target === detail.step);
    const seen = valueInWords([...new Set(valuesSeen(detail.saw).map(valueInWords))]);
    const way = say("trail.went", { way: card && link ? wayInWords(card, link) : detail.step });
    return seen ? `${way} · ${say("trail.saw", { seen })}` : way;
  }
  const name = say(`trail.${outcome}`, { defaultValue: humanize(outcome) });
  if (isObject(detail) && typeof detail.status === "string") {
    const status = say(`statuses.${detail.status}`, { defaultValue: humanize(detail.status) });
    return detail.reason ? `${status}: ${serverText(String(detail.reason))}` : status;
  }
  const more = typeof detail === "string" ? serverText(detail) : valueInWords(detail);
  return more ? `${name}: ${more}` : name;
}

/** All that a run has done, a card at a time. `doc` is that of its current version. */
export function Trail({
  run,
  doc,
  definitions,
}: {
  run: Schemas["RunDetail"];
  doc: Doc;
  definitions: Definitions;
}) {
  useTranslation("workflows");
  const visits: Entry[][] = [];
  for (const entry of run.trail) {
    if (entry.action_type === GOTO && entry.outcome === "went_to") continue;
    if (!entry.action_type && entry.outcome === "done") continue;
    const last = visits.at(-1)?.at(-1);
    const isSame =
      last &&
      last.step === entry.step &&
      last.action === entry.action &&
      last.outcome !== "went_to";
    if (isSame && entry.outcome !== "completed") visits.at(-1)?.push(entry);
    else visits.push([entry]);
  }
  return (
    <Timeline
      bulletSize={30}
      lineWidth={1}
      styles={{ itemBullet: { border: 0, background: "var(--rumbo-surface)" } }}
    >
      {visits.map((entries, index) => {
        const [{ step, action, action_type, version, outcome, at }] = entries;
        const isEnd = outcome === "completed";
        const type = isEnd || !action_type ? "flow.end" : action_type;
        const card =
          version === run.version && !isEnd ? cardAt(doc, { step, index: action }) : undefined;
        return (
          <Timeline.Item
            key={index}
            bullet={<ActionIconTile {...{ type, definitions }} size={30} />}
            mt={index ? "lg" : 0}
          >
            <Group gap="xs" wrap="nowrap" align="baseline">
              <Text fw={550} flex="none">
                {actionTitle(type, definitions)}
              </Text>
              <Text c="dimmed" truncate flex={1}>
                {card && cardSummary(card, definitions)}
              </Text>
              <Text c="dimmed" size="xs">
                <Time at={at} exact />
              </Text>
            </Group>
            {entries.map((entry, line) => (
              <Text
                key={line}
                fz={13}
                c={entry.outcome === "failed" ? "red" : undefined}
                style={{ overflowWrap: "anywhere" }}
              >
                {outcomeInWords(entry, card, definitions)}
              </Text>
            ))}
          </Timeline.Item>
        );
      })}
    </Timeline>
  );
}
