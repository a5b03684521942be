/** The workflow document as the editor holds it. */

export type Json = Record<string, unknown>;
export type Path = readonly (string | number)[];

export interface Card {
  /** Follows the card through edits. It is never saved. */
  uid: string;
  action_type: string;
  config: Json;
  on_error?: "pause" | "continue" | null;
}

export interface Step {
  id: string;
  name?: string | null;
  actions: Card[];
}

export type Trigger = Json & { type: string };
export type Doc = Json & { trigger: Trigger; steps: Step[] };

export interface Position {
  step: string;
  index: number;
}

export const GOTO = "flow.goto_step";
export const TRIGGER = "trigger";

export const isObject = (value: unknown): value is Json =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const objectsIn = (value: unknown) => (Array.isArray(value) ? value.filter(isObject) : []);

/** A draft may be any JSON at all, and must open all the same. */
export function openDocument(raw: Json): Doc {
  const steps = objectsIn(raw.steps).map((step, number) => ({
    ...step,
    id: String(step.id ?? `step_${number + 1}`),
    actions: objectsIn(step.actions).map((entry, index) => ({
      ...entry,
      uid: `${number}.${index}`,
      action_type: String(entry.action_type ?? ""),
      config: isObject(entry.config) ? entry.config : {},
    })),
  }));
  const trigger = isObject(raw.trigger) ? raw.trigger : {};
  return {
    ...raw,
    trigger: { ...trigger, type: String(trigger.type ?? "manual") },
    steps: steps.length ? steps : [{ id: "start", actions: [] }],
  };
}

export const storedSteps = (steps: Step[]) =>
  steps.map((step) => ({ ...step, actions: step.actions.map(({ uid: _, ...entry }) => entry) }));

export const storedDocument = (doc: Doc): Json => ({ ...doc, steps: storedSteps(doc.steps) });

let made = 0;
export const newUid = () => `new.${++made}`;

export const jumpTo = (step: string): Card => ({
  uid: newUid(),
  action_type: GOTO,
  config: { target_step_id: step },
});

/** Where a card leads if it does nothing but lead there. */
export const plainJump = (card: Card | undefined) =>
  card?.action_type === GOTO && card.config.skip_trigger !== false
    ? (card.config.target_step_id as string | undefined)
    : undefined;

export const stepOf = (doc: Doc, id: string | undefined) =>
  doc.steps.find((step) => step.id === id);

export const cardAt = (doc: Doc, at: Position): Card | undefined =>
  stepOf(doc, at.step)?.actions[at.index];

export function locate(doc: Doc, uid: string): (Position & { card: Card }) | undefined {
  for (const step of doc.steps) {
    const card = step.actions.find((one) => one.uid === uid);
    if (card) return { step: step.id, index: step.actions.indexOf(card), card };
  }
}

export const valueAt = (value: unknown, path: Path): unknown =>
  path.reduce((inner, key) => (inner as Json | undefined)?.[key], value);

/** A copy with the value at the path replaced; `undefined` takes a field away. */
export function withValue<T>(whole: T, [key, ...rest]: Path, value: unknown): T {
  if (key === undefined) return value as T;
  const inner = withValue((whole as Json | undefined)?.[key], rest, value);
  if (Array.isArray(whole)) return whole.map((item, index) => (index === key ? inner : item)) as T;
  const copy: Json = { ...whole, [key]: inner };
  if (inner === undefined) delete copy[key];
  return copy as T;
}
