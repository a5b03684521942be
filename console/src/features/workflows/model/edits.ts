/** Each edit takes a document and returns a new one. Cards that it leaves alone keep their identity. */

import {
  type Card,
  type Doc,
  GOTO,
  type Json,
  jumpTo,
  locate,
  newUid,
  type Position,
  plainJump,
  type Step,
  stepOf,
  valueAt,
  withValue,
} from "./document";
import type { Place } from "./graph";
import { isTerminal, linksOf, type Registry } from "./registry";
import {
  actionsOf,
  addStep,
  inUse,
  isBare,
  meetingStep,
  reachable,
  references,
  relink,
  stepFrom,
  targetsOf,
  tidy,
  upstream,
  withActions,
  withCard,
} from "./steps";

/** Stand-ins for a step id, which an edit replaces. No real id has an "@". */
export const ONWARD = "@onward";
export const NEW_BRANCH = "@new";
export const atCard = (uid: string) => `@card:${uid}`;

/** A card with the steps of its branches. Links that leave it are `ONWARD`. */
export interface Piece {
  card: Card;
  steps: Step[];
}

export const mapLinks = (
  card: Card,
  registry: Registry,
  to: (target: string) => string | undefined,
): Card => ({
  ...card,
  config: linksOf(card, registry).reduce(
    (config, { path, target }) => (target ? withValue(config, path, to(target)) : config),
    card.config,
  ),
});

/** The position that a place stands for. A branch that has no step of its own is given one. */
function open(doc: Doc, registry: Registry, place: Place): [Doc, Position] {
  if ("step" in place) return [doc, place];
  const target = stepOf(doc, valueAt(locate(doc, place.uid)?.card.config, place.path) as string);
  if (target && references(doc, registry)(target.id) === 1)
    return [doc, { step: target.id, index: 0 }];
  const [longer, step] = addStep(doc, target ? [jumpTo(target.id)] : []);
  return [relink(longer, place.uid, place.path, step), { step, index: 0 }];
}

/** Gives every `ONWARD` and `NEW_BRANCH` link a step: that of `onward`, or an empty one each. */
function settleLinks(doc: Doc, registry: Registry, uids: string[], onward?: string): Doc {
  let settled = doc;
  for (const uid of uids) {
    const card = locate(settled, uid)?.card as Card;
    for (const { path, target } of linksOf(card, registry)) {
      let step = target === ONWARD ? onward : undefined;
      if (target?.startsWith("@card:")) {
        const at = locate(settled, target.slice("@card:".length));
        if (at) [settled, step] = stepFrom(settled, at);
      } else if (!target?.startsWith("@")) continue;
      if (!step) [settled, step] = addStep(settled, []);
      settled = relink(settled, uid, path, step);
    }
  }
  return settled;
}

export function putPiece(doc: Doc, registry: Registry, place: Place, piece: Piece): Doc {
  let [result, { step, index }] = open(doc, registry, place);
  const ids = new Map<string, string>();
  for (const inner of piece.steps) {
    const [longer, id] = addStep(result, [], inner.name);
    result = longer;
    ids.set(inner.id, id);
  }
  const renamed = (card: Card) => mapLinks(card, registry, (id) => ids.get(id) ?? id);
  for (const inner of piece.steps) {
    result = withActions(result, ids.get(inner.id) as string, inner.actions.map(renamed));
  }

  const cards = [piece.card, ...piece.steps.flatMap((inner) => inner.actions)];
  const actions = actionsOf(result, step);
  let rest = actions.slice(index);
  let onward: string | undefined;
  const terminal = isTerminal(piece.card, registry);
  if (rest.length && (terminal || targetsOf(cards, registry).includes(ONWARD))) {
    onward = plainJump(rest[0]);
    if (!onward) [result, onward] = addStep(result, rest);
    rest = terminal ? [] : [jumpTo(onward)];
  }
  result = withActions(result, step, [...actions.slice(0, index), renamed(piece.card), ...rest]);
  const uids = cards.map((card) => card.uid);
  return settleLinks(result, registry, uids, onward);
}

export function newCard(action_type: string, config: Json, registry: Registry): Card {
  const card = { uid: newUid(), action_type, config };
  for (const { path, target, required } of action_type === GOTO ? [] : linksOf(card, registry)) {
    // A timeout gets a lane from the start, so that nobody overlooks it.
    const stand = required ? ONWARD : String(path.at(-1)).includes("timeout") && NEW_BRANCH;
    if (stand && !target) card.config = withValue(card.config, path, stand);
  }
  return card;
}

/** What followed the place follows the card; after a fork, each branch rejoins there. */
export const insert = (doc: Doc, registry: Registry, place: Place, card: Card): Doc =>
  tidy(putPiece(doc, registry, place, { card, steps: [] }), registry);

/** Takes a config from a form. A new branch rejoins where the others do. */
export function configure(doc: Doc, registry: Registry, uid: string, config: Json): Doc {
  const before = locate(doc, uid)?.card;
  if (!before) return doc;
  const card = { ...before, config };
  for (const { path, target, required } of card.action_type === GOTO
    ? []
    : linksOf(card, registry)) {
    if (required && !target) card.config = withValue(card.config, path, ONWARD);
  }
  const changed = withCard(doc, uid, () => card);
  const [were, are] = [targetsOf([before], registry), targetsOf([card], registry)];
  if (were.join() === are.join()) return changed;
  // A fork with only its default branch has yet to part from what followed it.
  const sole = were.length === 1 && actionsOf(doc, were[0]).length ? were[0] : undefined;
  const onward = meetingStep(doc, registry, uid) ?? sole;
  return tidy(settleLinks(changed, registry, [uid], onward), registry);
}

/** A fork goes with its branches, up to where they rejoin. If they never do, the first stays. */
export function remove(doc: Doc, registry: Registry, uid: string): Doc {
  const at = locate(doc, uid);
  if (!at) return doc;
  const targets = targetsOf([at.card], registry);
  let bridge: Card[] = [];
  if (isTerminal(at.card, registry) && at.card.action_type !== GOTO) {
    const loops = upstream(doc, registry, at.step);
    const onward =
      meetingStep(doc, registry, uid) ??
      targets.find((id) => !loops.has(id) && actionsOf(doc, id).length);
    if (onward) bridge = [jumpTo(onward)];
  }
  const actions = actionsOf(doc, at.step).flatMap((card) => (card === at.card ? bridge : [card]));
  const result = withActions(doc, at.step, actions);
  // What a jump led to was never its own.
  const own = reachable(doc, registry, at.card.action_type === GOTO ? [] : targets);
  const others = result.steps.map((step) => step.id).filter((id) => !own.has(id));
  const kept = reachable(result, registry, [...inUse(result, registry), ...others, at.step]);
  return tidy({ ...result, steps: result.steps.filter((step) => kept.has(step.id)) }, registry);
}

/** Only a card that does not end its step can move; its timeout branch goes with it. */
export function move(doc: Doc, registry: Registry, uid: string, place: Place): Doc {
  const card = locate(doc, uid)?.card;
  if (!card || isTerminal(card, registry) || ("uid" in place && place.uid === uid)) return doc;
  const [opened, to] = open(doc, registry, place);
  const from = locate(opened, uid) as Position;
  const ownBranches = reachable(opened, registry, targetsOf([card], registry));
  const without = withActions(
    opened,
    from.step,
    actionsOf(opened, from.step).filter((one) => one !== card),
  );
  const isInside = ownBranches.has(to.step) && !inUse(without, registry).has(to.step);
  const index = to.step === from.step && to.index > from.index ? to.index - 1 : to.index;
  if (isInside || (to.step === from.step && index === from.index)) return doc;
  const actions = [...actionsOf(without, to.step)];
  actions.splice(index, 0, card);
  return tidy(withActions(without, to.step, actions), registry);
}

/** The place one card further up or down in the same step, if there is one. */
export function neighbour(
  doc: Doc,
  registry: Registry,
  uid: string,
  by: -1 | 1,
): Position | undefined {
  const at = locate(doc, uid);
  const other = at && actionsOf(doc, at.step)[at.index + by];
  if (!at || !other || [at.card, other].some((card) => isTerminal(card, registry))) return;
  return { step: at.step, index: at.index + (by === 1 ? 2 : -1) };
}

/** Whether only a jump follows here, so that ending the run would strand no card. */
export function isEndOfLane(doc: Doc, registry: Registry, place: Place): boolean {
  const [opened, { step, index }] = open(doc, registry, place);
  return isBare({ id: step, actions: actionsOf(opened, step).slice(index) });
}
