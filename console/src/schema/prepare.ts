/** Turns Pydantic's schemas into what RJSF lays out: objects, lists of objects, and controls. */
import type { UiSchema } from "@rjsf/utils";
import { registry } from "@/app/registry";
import type { JsonSchema } from "./types";

/** Follows references and drops the null alternative. `seen` stops at a type that holds itself. */
export function simplify(schema: JsonSchema, root: JsonSchema, seen: string[] = []): JsonSchema {
  const { $ref, $defs: _, anyOf, ...own } = schema;
  if ($ref) {
    if (seen.includes($ref)) return own;
    const target = $ref
      .split("/")
      .slice(1)
      .reduce((at: JsonSchema, part: string) => at[part], root);
    const { title: _typeName, ...rest } = target;
    return simplify({ ...rest, ...own }, root, [...seen, $ref]);
  }
  if (anyOf) {
    const others = anyOf.filter((one: JsonSchema) => one.type !== "null");
    const nullable = others.length < anyOf.length;
    if (others.length === 1) return simplify({ ...others[0], ...own, nullable }, root, seen);
    // Of several, such as a number or a template, the one with a control of its own takes both.
    const special = others.find((one: JsonSchema) => one["x-widget"]);
    return { ...special, ...own, nullable };
  }
  if (own.properties) {
    const fields = Object.entries<JsonSchema>(own.properties);
    own.properties = Object.fromEntries(
      fields.map(([name, one]) => [name, simplify(one, root, seen)]),
    );
  }
  for (const part of ["items", "additionalProperties"]) {
    if (typeof own[part] === "object") own[part] = simplify(own[part], root, seen);
  }
  return own;
}

export const hasFields = (schema: JsonSchema | undefined) => Boolean(schema?.properties);

/** RJSF gets only the outline. The rest rides in `ui:options`, so it fills in no defaults. */
export function outline(
  schema: JsonSchema,
  widgets: Record<string, string>,
  widget: string | undefined = schema["x-widget"],
): [JsonSchema, UiSchema] {
  const options = { "ui:options": { schema, widgetName: widget } };
  const ownControl = (widget && registry.widgets[widget]) || schema.nullable;
  if (!ownControl && hasFields(schema)) {
    const fields = Object.entries<JsonSchema>(schema.properties)
      .filter(([, one]) => !("const" in one))
      .map(([name, one]) => [name, outline(one, widgets, widgets[name])] as const);
    const side = (at: 0 | 1) => Object.fromEntries(fields.map(([name, both]) => [name, both[at]]));
    return [
      { type: "object", properties: side(0), required: schema.required },
      { ...side(1), ...options },
    ];
  }
  if (!(widget && registry.widgets[widget]) && hasFields(schema.items)) {
    const [items, ui] = outline(schema.items, widgets);
    return [
      { type: "array", items, maxItems: schema.maxItems },
      { items: ui, ...options },
    ];
  }
  return [{ title: "control" }, { "ui:field": "control", ...options }];
}
