/** Undo and redo. */

export interface History<T> {
  past: T[];
  present: T;
  future: T[];
  /** The latest edit, so that a burst of typing in one form is undone at once. */
  burst?: { key: string; at: number };
}

const DEPTH = 200;
const BURST_MS = 1000;

export const begin = <T>(present: T): History<T> => ({ past: [], present, future: [] });

export function record<T>(
  history: History<T>,
  present: T,
  burst?: History<T>["burst"],
): History<T> {
  if (present === history.present) return history;
  const last = history.burst;
  const goesOn = burst && last?.key === burst.key && burst.at - last.at < BURST_MS;
  const past = goesOn ? history.past : [...history.past, history.present].slice(-DEPTH);
  return { past, present, future: [], burst };
}

export function undo<T>(history: History<T>): History<T> {
  const { past, present, future } = history;
  if (!past.length) return history;
  return { past: past.slice(0, -1), present: past.at(-1) as T, future: [present, ...future] };
}

export function redo<T>(history: History<T>): History<T> {
  const { past, present, future } = history;
  if (!future.length) return history;
  return { past: [...past, present], present: future[0] as T, future: future.slice(1) };
}
