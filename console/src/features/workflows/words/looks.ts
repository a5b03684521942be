/**
 * Any feature folder may have an `actions.ts` whose default export is a `Looks`, for actions and
 * triggers that deserve better than what their schemas give.
 */

import type { ComponentType } from "react";
import type { Card, Json } from "../model/document";

export interface PreviewProps {
  config: Json;
  workflowKey: string;
}

export interface Look {
  /** The card's second line. The config may be unfinished. */
  summary?: (config: Json) => string;
  /** The label of the line straight on, where the card also has other ways out. */
  onward?: () => string;
  /** What a new card starts with, beyond its preset, given the card before it. */
  begin?: (previous: Card | undefined) => Json;
  /** Shown below the form. Wrap a heavy one in `lazy`. */
  Preview?: ComponentType<PreviewProps>;
  /** Fields that the form keeps under "More options". */
  advanced?: string[];
  /** Fields that do not apply to this config. They are hidden while they are empty. */
  unused?: (config: Json) => string[];
}

/** By action type, or by `trigger:` and a trigger's type. */
export type Looks = Record<string, Look>;

const found = import.meta.glob<Looks>("../../*/actions.{ts,tsx}", {
  eager: true,
  import: "default",
});

export function lookOf(type: string): Look {
  return Object.assign({}, ...Object.values(found).map((looks) => looks[type]));
}
