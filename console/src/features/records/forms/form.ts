/** What decision rules and webhook subscriptions have in common. */

import type { Fault } from "@/kit";

export interface Shared {
  name: string;
  enabled: boolean;
  /** Null stands for Rumbo's own events. */
  object: string | null;
  events: string[];
  conditions: unknown[];
}
export type Saved = Shared & { key: string; warnings: Fault[] };

/** With a random ending, so that a new one never replaces another of the same name. */
export function keyFor(name: string) {
  const words = name
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  return [
    ...(words ?? []).join("-").slice(0, 60).split("-"),
    Math.random().toString(36).slice(2, 6),
  ]
    .filter(Boolean)
    .join("-");
}
