/** What the editor reads from the server's definitions of actions. */

import { type Card, isObject, type Json, type Path } from "./document";

export interface Schema {
  $ref?: string;
  $defs?: Record<string, Schema>;
  anyOf?: Schema[];
  type?: string;
  title?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  "x-widget"?: string;
  "x-channel"?: string;
  [keyword: string]: unknown;
}

export interface Definition {
  is_terminal: boolean;
  config_schema: Schema;
}

export type Registry = Record<string, Definition | undefined>;

/** A field of a card that names a step: one of its ways out. */
export interface Link {
  path: Path;
  target?: string;
  required: boolean;
  title?: string;
}

/** The schema itself, past references and past "or null". */
export function resolve(schema: Schema, root: Schema): Schema {
  const { $ref, anyOf, ...own } = schema;
  const options = anyOf?.filter((option) => option.type !== "null") ?? [];
  const inner = $ref
    ? root.$defs?.[$ref.replace("#/$defs/", "")]
    : options.length === 1 && options[0];
  return inner ? { ...resolve(inner, root), ...own } : schema;
}

export function linksOf(card: Card, registry: Registry): Link[] {
  const root = registry[card.action_type]?.config_schema;
  const links: Link[] = [];
  function visit(field: Schema, value: unknown, path: Path, required: boolean) {
    const schema = resolve(field, root as Schema);
    if (schema["x-widget"] === "step") {
      const target = typeof value === "string" && value ? value : undefined;
      links.push({ path, target, required, title: schema.title });
    } else if (Array.isArray(value) && schema.items && !schema["x-widget"]) {
      for (const [index, item] of value.entries())
        visit(schema.items, item, [...path, index], true);
    } else if (isObject(value)) {
      for (const [name, inner] of Object.entries(schema.properties ?? {})) {
        visit(inner, (value as Json)[name], [...path, name], !!schema.required?.includes(name));
      }
    }
  }
  if (root) visit(root, card.config, [], true);
  return links;
}

export const isTerminal = (card: Card, registry: Registry) =>
  registry[card.action_type]?.is_terminal ?? false;
