/** The bookkeeping of steps under the edits: people think in cards, and never need to do it. */

import {
  type Card,
  type Doc,
  jumpTo,
  locate,
  type Path,
  type Position,
  plainJump,
  type Step,
  stepOf,
  withValue,
} from "./document";
import { isTerminal, linksOf, type Registry } from "./registry";

const MADE_HERE = /^step_(\d+)$/;

export const actionsOf = (doc: Doc, step: string | undefined) => stepOf(doc, step)?.actions ?? [];

export const withActions = (doc: Doc, id: string, actions: Card[]): Doc => ({
  ...doc,
  steps: doc.steps.map((step) => (step === stepOf(doc, id) ? { ...step, actions } : step)),
});

export function withCard(doc: Doc, uid: string, change: (card: Card) => Card): Doc {
  const at = locate(doc, uid);
  if (!at) return doc;
  const actions = actionsOf(doc, at.step).map((card) => (card === at.card ? change(card) : card));
  return withActions(doc, at.step, actions);
}

export const relink = (doc: Doc, uid: string, path: Path, step: string | undefined) =>
  withCard(doc, uid, (card) => ({ ...card, config: withValue(card.config, path, step) }));

export function addStep(doc: Doc, actions: Card[], name?: Step["name"]): [Doc, string] {
  const highest = Math.max(
    0,
    ...doc.steps.map((step) => Number(MADE_HERE.exec(step.id)?.[1] ?? 0)),
  );
  const id = `step_${highest + 1}`;
  return [{ ...doc, steps: [...doc.steps, { id, ...(name ? { name } : {}), actions }] }, id];
}

/** Makes the card at this position the first of a step, so that a link can name it. */
export function stepFrom(doc: Doc, { step, index }: Position): [Doc, string] {
  if (index === 0) return [doc, step];
  const actions = actionsOf(doc, step);
  const [longer, id] = addStep(doc, actions.slice(index));
  return [withActions(longer, step, [...actions.slice(0, index), jumpTo(id)]), id];
}

export const targetsOf = (cards: Card[], registry: Registry) =>
  cards.flatMap((card) => linksOf(card, registry).flatMap((link) => link.target ?? []));

/** How many links name each step. The trigger counts as one for the first. */
export function references(doc: Doc, registry: Registry) {
  const counts = new Map([[doc.steps[0].id, 1]]);
  for (const step of doc.steps) {
    for (const id of targetsOf(step.actions, registry)) counts.set(id, (counts.get(id) ?? 0) + 1);
  }
  return (id: string) => counts.get(id) ?? 0;
}

/** The steps that can be reached from these, nearest first, without passing the `barred`. */
export function reachable(doc: Doc, registry: Registry, from: string[], barred?: Set<string>) {
  const steps = new Map(doc.steps.map((step) => [step.id, step]));
  const isOpen = (id: string) => steps.has(id) && !barred?.has(id);
  const found = new Set(from.filter(isOpen));
  for (const id of found) {
    for (const next of targetsOf(steps.get(id)?.actions ?? [], registry)) {
      if (isOpen(next)) found.add(next);
    }
  }
  return found;
}

export const inUse = (doc: Doc, registry: Registry, barred?: Set<string>) =>
  reachable(doc, registry, [doc.steps[0]?.id as string], barred);

/** The steps that lead to this one, itself included: a link to one of them is a loop. */
export function upstream(doc: Doc, registry: Registry, id: string) {
  const earlier = [...inUse(doc, registry, new Set([id]))];
  const found = new Set([id]);
  const targets = new Map(earlier.map((step) => [step, targetsOf(actionsOf(doc, step), registry)]));
  for (const step of found) {
    for (const other of earlier) if (targets.get(other)?.includes(step)) found.add(other);
  }
  return found;
}

/** The first step at which the most of a card's branches meet again. */
export function meetingStep(doc: Doc, registry: Registry, uid: string): string | undefined {
  const at = locate(doc, uid);
  if (!at) return;
  const barred = upstream(doc, registry, at.step);
  const reaches = targetsOf([at.card], registry).map((id) =>
    reachable(doc, registry, [id], barred),
  );
  const candidates = [...new Set(reaches.flatMap((reach) => [...reach]))];
  const arrivals = (id: string) => reaches.filter((reach) => reach.has(id)).length;
  const most = Math.max(2, ...candidates.map(arrivals));
  const shared = candidates.filter((id) => arrivals(id) === most);
  const later = new Set(shared.flatMap((id) => targetsOf(actionsOf(doc, id), registry)));
  return shared.find((id) => !later.has(id)) ?? shared[0];
}

/** Whether a step holds nothing that anyone wrote. */
export const isBare = (step: Step) => step.actions.every((card) => plainJump(card) !== undefined);

/** Drops bare steps that nothing uses, and joins up those that an earlier edit had to split. */
export function tidy(doc: Doc, registry: Registry): Doc {
  const count = references(doc, registry);
  const unused = doc.steps.filter((step) => !count(step.id) && isBare(step));
  if (unused.length) {
    return tidy({ ...doc, steps: doc.steps.filter((step) => !unused.includes(step)) }, registry);
  }
  for (const step of doc.steps) {
    const next = stepOf(doc, plainJump(step.actions.at(-1)));
    if (!next || next === step || next.name || count(next.id) > 1 || !MADE_HERE.test(next.id))
      continue;
    const joined = withActions(doc, step.id, [...step.actions.slice(0, -1), ...next.actions]);
    return tidy({ ...joined, steps: joined.steps.filter((one) => one !== next) }, registry);
  }
  return doc;
}

/** The end of the first branch at every fork: where a card goes when no place was chosen. */
export function endOfMainLine(doc: Doc, registry: Registry): Position {
  let step = doc.steps[0] as Step;
  for (const passed = new Set([step]); ; passed.add(step)) {
    const last = step.actions.at(-1);
    if (!last || !isTerminal(last, registry)) return { step: step.id, index: step.actions.length };
    const next = stepOf(doc, targetsOf([last], registry)[0]);
    if (!next || passed.has(next)) return { step: step.id, index: step.actions.length - 1 };
    step = next;
  }
}
