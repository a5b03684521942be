/** What a card, a trigger and a branch say. Unless a `Look` says better, it comes from the schema. */

import { formatDate, formatNumber, humanize, serverText } from "@/kit";
import type { Definitions } from "../definitions";
import { type Card, isObject, type Json, type Trigger, valueAt } from "../model/document";
import { type Link, resolve, type Schema } from "../model/registry";
import { lookOf } from "./looks";
import { cronInWords } from "./schedule";
import {
  audienceInWords,
  filterInWords,
  liquidInWords,
  pathInWords,
  periodInWords,
  say,
  valueInWords,
} from "./text";

const MESSAGE_OPTIONS = ["connector", "topic", "transactional", "expires_after_hours"];
const PARTS_SHOWN = 2;

export const unitField = (duration: string) => duration.replace(/duration$/, "unit");

export const advancedFields = (type: string, schema: Schema) => [
  ...(schema.properties?.expires_after_hours ? MESSAGE_OPTIONS : []),
  ...(lookOf(type).advanced ?? []),
];

function fieldInWords(name: string, schema: Schema, config: Json): string {
  const value = config[name];
  const widget = schema["x-widget"] ?? "";
  if (value == null || value === "" || widget === "step" || /(^|_)unit$/.test(name)) return "";
  if (name.endsWith("duration")) return periodInWords(value, config[unitField(name)]);
  if (widget === "filter") return filterInWords(value);
  if (widget === "audience") return audienceInWords(value);
  if (typeof value === "string") {
    if (widget === "liquid-html" || widget === "liquid-json") return "";
    if (widget === "path") return pathInWords(value);
    if (widget === "cron") return cronInWords(value);
    if (schema.format === "date-time" && Date.parse(value)) return formatDate(value);
    return schema.enum ? humanize(value) : liquidInWords(value);
  }
  if (typeof value === "boolean") return value ? humanize(name) : "";
  if (typeof value === "number") return `${humanize(name)}: ${formatNumber(value)}`;
  if (Array.isArray(value)) return value.some(isObject) ? "" : valueInWords(value);
  return schema.properties ? "" : liquidInWords(valueInWords(value));
}

function summarise(type: string, root: Schema | undefined, config: Json): string {
  const own = lookOf(type).summary;
  if (own || !root) return own?.(config) ?? "";
  const minor = advancedFields(type, root);
  const isRequired = (name: string) => Number(root.required?.includes(name) ?? false);
  return Object.entries(root.properties ?? {})
    .filter(([name]) => !minor.includes(name))
    .sort(
      ([a], [b]) =>
        isRequired(b) - isRequired(a) || Number(a === "conditions") - Number(b === "conditions"),
    )
    .map(([name, schema]) => fieldInWords(name, resolve(schema, root), config))
    .filter(Boolean)
    .slice(0, PARTS_SHOWN)
    .join(" · ");
}

export const actionTitle = (type: string, { actions }: Definitions) =>
  serverText(actions[type]?.label ?? type);

export const cardSummary = (card: Pick<Card, "action_type" | "config">, { actions }: Definitions) =>
  summarise(card.action_type, actions[card.action_type]?.config_schema, card.config);

export function cardInWords(card: Card, definitions: Definitions) {
  return [actionTitle(card.action_type, definitions), cardSummary(card, definitions)]
    .filter(Boolean)
    .join(": ");
}

export const triggerTitle = (type: string, { triggers }: Definitions) =>
  serverText(triggers[type]?.label ?? type);

export const triggerSummary = (trigger: Trigger, { triggers }: Definitions) =>
  summarise(`trigger:${trigger.type}`, triggers[trigger.type]?.config_schema, trigger);

/** The label of one way out of a card; with no link, of the way straight on. */
export function wayInWords(card: Card, link: Link | undefined): string {
  if (!link) return lookOf(card.action_type).onward?.() ?? say("ways.onward");
  const name = String(link.path.at(-1));
  const owner = valueAt(card.config, link.path.slice(0, -1)) as Json;
  const siblings = valueAt(card.config, link.path.slice(0, -2));
  if (typeof owner.weight === "number" && Array.isArray(siblings)) {
    const total = siblings.reduce((sum, one) => sum + (Number(one?.weight) || 0), 0);
    return formatNumber(owner.weight / total || 0, { style: "percent", maximumFractionDigits: 1 });
  }
  const number = link.path.at(-2);
  if (typeof number === "number")
    return filterInWords(owner.conditions) || say("ways.case", { number: number + 1 });
  const period =
    name.includes("timeout") && periodInWords(owner.timeout_duration, owner.timeout_unit);
  if (period) return say("ways.after", { period });
  return say(`ways.${name}`, { defaultValue: humanize(name.replace(/^on_|_step(_id)?$/g, "")) });
}
