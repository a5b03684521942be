import type { Doc } from "../model/document";
import type { GraphNode } from "../model/graph";

interface Counts {
  entered?: number;
  runs?: Record<string, number | undefined>;
}

/** As in an execution's `steps`. Without `actions`, a step's figure goes on its first card. */
export type StepCounts = Record<string, (Counts & { actions?: Counts[] }) | undefined>;

export interface Tally {
  entered?: number;
  here: number;
  stuck: number;
}

export function tallyOf({ kind, at }: GraphNode, doc: Doc, counts: StepCounts): Tally {
  const step = counts[(at ?? { step: doc.steps[0].id }).step];
  if (!at)
    return { entered: kind === "trigger" ? (step?.entered ?? 0) : undefined, here: 0, stuck: 0 };
  // A run that completes rests on the last action of its step.
  const index = kind === "exit" ? Math.max(at.index - 1, 0) : at.index;
  const own = step?.actions?.[index] ?? (at.index === 0 ? { entered: step?.entered ?? 0 } : {});
  const {
    running = 0,
    waiting = 0,
    waiting_for_reply = 0,
    paused_error = 0,
    completed,
  } = own.runs ?? {};
  if (kind === "exit") return { entered: at.index ? completed : own.entered, here: 0, stuck: 0 };
  return { entered: own.entered, here: running + waiting + waiting_for_reply, stuck: paused_error };
}
