/** Values in plain words. */

import i18next from "i18next";
import { formatNumber, humanize } from "@/kit";
import { isObject, type Json } from "../model/document";

export const say = (key: string, values?: Json) =>
  i18next.t(`workflows:${key}`, values ?? {}) as string;

export const periodInWords = (duration: unknown, unit: unknown) =>
  typeof duration === "number" && typeof unit === "string"
    ? say(`period.${unit}`, { count: duration, amount: formatNumber(duration) })
    : "";

export const listInWords = (
  items: unknown[],
  type: "conjunction" | "disjunction" = "conjunction",
) => new Intl.ListFormat(i18next.language, { type }).format(items.map(String));

// Below these, the names are the project's own, and are shown as they were written.
const OWN_NAMES =
  /^(subscriber\.attributes|subscriber\.events|trigger\.data|event\.data|workflow\.step_visits|record|previous|item)(?=[.[])/;

/** A variable's heading in a picker, and its name under that heading. */
export function splitPath(path: string): [group: string, name: string] {
  const own = OWN_NAMES.exec(path)?.[0];
  const group = own ?? path.split(/[.[]/)[0];
  const name = path
    .slice(group.length)
    .replace(/\[["'](.+?)["']\]/g, ".$1")
    .replace(/^\./, "");
  return [group, own ? name : humanize(name || group)];
}

export const groupInWords = (group: string) =>
  say(`groups.${group.replace(".", "_")}`, { defaultValue: humanize(group) });

export function pathInWords(path: string): string {
  const [group, name] = splitPath(path);
  const isPlain = ["subscriber", "subscriber.attributes", "subscriber.events", path].includes(
    group,
  );
  return isPlain ? name : `${groupInWords(group)}: ${name}`;
}

export const liquidInWords = (source: string) =>
  source
    .slice(0, 5000)
    .replace(/\{%.*?%\}/gs, "")
    .replace(/\{\{-?\s*([^|}]*?)\s*(\|.*?)?-?\}\}/gs, (_, path) => `[${splitPath(path)[1]}]`)
    .replace(/\s+/g, " ")
    .trim();

export const operatorInWords = (operator: string, field = "") =>
  say(`operators.${operator}`, {
    defaultValue: humanize(operator),
    context: field.startsWith("subscriber.events")
      ? "event"
      : /^subscriber\.(tags|segments)$/.test(field)
        ? "list"
        : undefined,
  });

export function valueInWords(value: unknown): string {
  if (Array.isArray(value)) return value.map(valueInWords).filter(Boolean).join(", ");
  if (typeof value === "boolean") return i18next.t(value ? "yes" : "no");
  if (!isObject(value)) return String(value ?? "");
  if ("operator" in value || "any" in value) return conditionInWords(value);
  const stated = Object.entries(value).filter(
    ([name, one]) => valueInWords(one) && !/step(_id)?$/.test(name),
  );
  return (
    periodInWords(value.duration, value.unit) ||
    stated.map(([name, one]) => `${humanize(name)}: ${valueInWords(one)}`).join(", ")
  );
}

function conditionInWords(condition: unknown): string {
  if (!isObject(condition)) return "";
  const { any, all, field, operator, value, value_from } = condition;
  if (Array.isArray(any)) return `(${listInWords(any.map(conditionInWords), "disjunction")})`;
  if (Array.isArray(all)) return `(${filterInWords(all)})`;
  if (typeof field !== "string" || !field) return "…";
  const other = typeof value_from === "string" ? pathInWords(value_from) : valueInWords(value);
  const operand = /exists$|^changed$/.test(String(operator)) ? "" : other || "…";
  return `${pathInWords(field)} ${operatorInWords(String(operator), field)} ${operand}`.trim();
}

export const filterInWords = (conditions: unknown) =>
  Array.isArray(conditions) ? listInWords(conditions.map(conditionInWords)) : "";

export function audienceInWords(audience: unknown): string {
  if (!isObject(audience)) return say("audience.nobody");
  const count = Array.isArray(audience.subscribers) ? audience.subscribers.length : audience.listed;
  if (typeof count === "number")
    return say("audience.listed", { count, amount: formatNumber(count) });
  if (audience.tag) return say("audience.tagged", { name: audience.tag });
  if (audience.segment) return say("audience.inSegment", { name: audience.segment });
  return audience.all ? say("audience.all") : "";
}
