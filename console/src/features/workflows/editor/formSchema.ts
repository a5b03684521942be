/** Adjusts a config's schema to the editor's controls. */

import type { JsonSchema } from "@/kit";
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
};

function adjust(schema: JsonSchema): JsonSchema {
  if (schema.items) {
    const items = adjust(schema.items);
    const shared =
      items.properties || /^(liquid|step|path)/.test(items["x-widget"])
        ? undefined
        : items["x-widget"];
    return { "x-widget": shared, ...schema, items };
  }
  if (!schema.properties) return schema;
  const properties: JsonSchema = { ...schema.properties };
  for (const name of Object.keys(properties)) {
    if (!(name in properties)) continue;
    const isPeriod = Object.keys(properties[name].properties ?? {}).join() === "duration,unit";
    const field = isPeriod
      ? { ...properties[name], "x-widget": "duration" }
      : adjust(properties[name]);
    properties[name] = { ...field, title: TITLES[name] ?? field.title };
    const unit = name.endsWith("duration") && properties[unitField(name)];
    if (!unit) continue;
    properties[name] = { ...properties[name], "x-widget": "duration", "x-unit": unit };
    delete properties[unitField(name)];
  }
  return { ...schema, properties };
}

export function formSchema(given: JsonSchema): JsonSchema {
  const schema = adjust(simplify(given, given));
  // Inherited fields come first in a schema, but optional conditions belong after what they narrow.
  const isLast = ([name]: [string, unknown]) =>
    Number(
      name === "conditions" &&
        Object.keys(given.properties)[0] === name &&
        !given.required?.includes(name),
    );
  const fields = Object.entries(schema.properties ?? {}).sort((a, b) => isLast(a) - isLast(b));
  return { ...schema, properties: Object.fromEntries(fields) };
}
