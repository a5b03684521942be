/** Adjusts a config's schema to the editor's controls. */

import { humanize, type JsonSchema, serverText } from "@/kit";
import { simplify } from "@/schema/prepare";
import { unitField } from "../words/cards";

// Names that mean the same in every action, and read badly as they stand.
const TITLES: Record<string, string | undefined> = {
  timeout_duration: "Give up after",
  on_timeout_step: "If time runs out, go to",
  on_expired_step: "If it expires, go to",
  on_cancelled_step: "If it is cancelled, go to",
  on_true_step: "If yes, go to",
  on_false_step: "If no, go to",
  goto_step_id: "Then go to",
  default_step_id: "Otherwise, go to",
  target_step_id: "Go to",
  html: "Body (HTML)",
  reentry: "Entering again",
  response_policy: "Wait for a reply",
  employee_id: "Seller",
  employee_ids: "Sellers",
  recipient_employee_ids: "Recipients",
  output_key: "Name for the result",
};

export const fieldTitle = (name: string) =>
  TITLES[name] ? serverText(TITLES[name]) : humanize(name);

// Widgets that take a list as well as one value.
const PLURAL = /^(event|member|member-id|role|segment|connector|template|workflow)$/;

function adjustField(name: string, given: JsonSchema): JsonSchema {
  const schema: JsonSchema = { ...adjust(given), title: TITLES[name] ?? given.title };
  if (name === "response_policy") return { ...schema, "x-widget": "reply" };
  if (name === "at" && given.format === "date-time")
    return { ...schema, "x-widget": "project-time" };
  if (Object.keys(given.properties ?? {}).join() === "duration,unit") {
    return { ...given, "x-widget": "duration" };
  }
  // A constant that may be left out is a choice, too.
  const { const: only, ...rest } = schema;
  return only !== undefined && schema.nullable ? { ...rest, enum: [only] } : schema;
}

function adjust(schema: JsonSchema): JsonSchema {
  if (schema.items) {
    const widget = schema.items["x-widget"];
    return {
      ...(PLURAL.test(widget) && { "x-widget": widget }),
      ...schema,
      items: adjust(schema.items),
    };
  }
  if (!schema.properties) return schema;
  const fields = Object.entries<JsonSchema>(schema.properties);
  const properties = Object.fromEntries(
    fields.map(([name, one]) => [name, adjustField(name, one)]),
  );
  for (const [name] of fields) {
    const unit = name.endsWith("duration") && properties[unitField(name)];
    if (!unit) continue;
    properties[name] = { ...properties[name], "x-widget": "duration", "x-unit": unit };
    delete properties[unitField(name)];
  }
  return { ...schema, properties };
}

export function formSchema(given: JsonSchema): JsonSchema {
  const schema = adjust(simplify(given, given));
  // Inherited fields come first in a schema, but these two belong after what they qualify.
  const [first] = Object.keys(given.properties ?? {});
  const rank = (name: string) =>
    Number(
      name === "response_policy" ||
        (name === first && name === "conditions" && !given.required?.includes(name)),
    );
  const fields = Object.entries(schema.properties ?? {}).sort(([a], [b]) => rank(a) - rank(b));
  return { ...schema, properties: Object.fromEntries(fields) };
}
