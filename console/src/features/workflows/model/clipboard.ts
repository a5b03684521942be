/** Cards as text for the system clipboard, so that they can be pasted into any workflow. */

import {
  type Card,
  type Doc,
  GOTO,
  isObject,
  locate,
  newUid,
  openDocument,
  type Position,
  type Step,
  stepOf,
  storedSteps,
} from "./document";
import { mapLinks, ONWARD, type Piece, putPiece } from "./edits";
import { buildGraph, type Place } from "./graph";
import { isTerminal, type Registry } from "./registry";
import {
  actionsOf,
  inUse,
  meetingStep,
  reachable,
  targetsOf,
  tidy,
  upstream,
  withActions,
} from "./steps";

const FORMAT = "rumbo/cards";

/** The card, and its branches as far as nothing else leads into them. */
function pieceOf(doc: Doc, registry: Registry, uid: string): Piece {
  const { card, step } = locate(doc, uid) as Position & { card: Card };
  const without = withActions(
    doc,
    step,
    actionsOf(doc, step).filter((one) => one !== card),
  );
  const barred = new Set([...inUse(without, registry), ...upstream(doc, registry, step)]);
  const meeting = isTerminal(card, registry) && meetingStep(doc, registry, uid);
  for (const id of meeting ? reachable(doc, registry, [meeting], barred) : []) barred.add(id);
  const own = reachable(
    doc,
    registry,
    card.action_type === GOTO ? [] : targetsOf([card], registry),
    barred,
  );
  const cut = (one: Card) => mapLinks(one, registry, (id) => (own.has(id) ? id : ONWARD));
  const steps = [...own].map((id) => stepOf(doc, id) as Step);
  return {
    card: cut(card),
    steps: steps.map((one) => ({ ...one, actions: one.actions.map(cut) })),
  };
}

export function copyCards(
  doc: Doc,
  registry: Registry,
  uids: ReadonlySet<string>,
): string | undefined {
  const taken = new Set<string>();
  const pieces = [];
  for (const { card } of buildGraph(doc, registry, uids).nodes) {
    if (!card || !uids.has(card.uid) || taken.has(card.uid)) continue;
    const piece = pieceOf(doc, registry, card.uid);
    for (const inner of piece.steps.flatMap((step) => step.actions)) taken.add(inner.uid);
    pieces.push({ steps: storedSteps([{ id: "@head", actions: [piece.card] }, ...piece.steps]) });
  }
  return pieces.length ? JSON.stringify({ format: FORMAT, pieces }, null, 1) : undefined;
}

/** Any text may be on the clipboard. What is not ours gives no pieces. */
export function readPieces(text: string): Piece[] {
  let found: unknown;
  try {
    found = JSON.parse(text);
  } catch {
    return [];
  }
  if (!isObject(found) || found.format !== FORMAT || !Array.isArray(found.pieces)) return [];
  return found.pieces.filter(isObject).flatMap((piece) => {
    const [head, ...steps] = openDocument(piece).steps.map((step) => ({
      ...step,
      actions: step.actions.map((card) => ({ ...card, uid: newUid() })),
    }));
    return head?.actions[0] ? [{ card: head.actions[0], steps }] : [];
  });
}

export function pasteCards(doc: Doc, registry: Registry, place: Place, pieces: Piece[]): Doc {
  // From the last, so that each piece in turn leads on to those that follow it.
  const put = (result: Doc, piece: Piece) => putPiece(result, registry, place, piece);
  return tidy(pieces.reduceRight(put, doc), registry);
}
