import { describe, expect, test } from "vitest";
import { copyCards, pasteCards, readPieces } from "./clipboard";
import {
  type Doc,
  GOTO,
  type Json,
  locate,
  openDocument,
  storedDocument,
  TRIGGER,
} from "./document";
import { atCard, configure, insert, isEndOfLane, move, neighbour, newCard, remove } from "./edits";
import { buildGraph, edgesBy, type Graph, type Place } from "./graph";
import { begin, record, redo, undo } from "./history";
import { type Box, layOut, type Point } from "./layout";
import { linksOf, type Registry, type Schema } from "./registry";
import { targetsOf } from "./steps";

const step = { type: "string", "x-widget": "step" };
const define = (is_terminal: boolean, properties = {}, more: Schema = {}) => ({
  is_terminal,
  config_schema: { properties, required: Object.keys(properties), ...more },
});
const registry: Registry = {
  say: define(false),
  end: define(true),
  [GOTO]: define(true, { target_step_id: step }),
  if: define(true, { yes: step, no: step }),
  switch: define(
    true,
    { cases: { type: "array", items: { $ref: "#/$defs/Case" } }, otherwise: step },
    { $defs: { Case: { properties: { to: step }, required: ["to"] } } },
  ),
  ask: define(
    false,
    { policy: { anyOf: [{ $ref: "#/$defs/Policy" }, { type: "null" }] } },
    { $defs: { Policy: { properties: { on_timeout_step: { anyOf: [step, { type: "null" }] } } } } },
  ),
};

const act = (action_type: string, config: Json = {}) => ({ action_type, config });
const say = (text: string) => act("say", { text });
const go = (target_step_id: string) => act(GOTO, { target_step_id });
const flow = (steps: Record<string, Json[]>) =>
  openDocument({ steps: Object.entries(steps).map(([id, actions]) => ({ id, actions })) });
const diamond = () =>
  flow({
    a: [say("1"), act("if", { yes: "b", no: "c" })],
    b: [say("2"), go("d")],
    c: [say("3"), go("d")],
    d: [say("4")],
  });

/** The journey in a line, with every way through it spelt out. */
function read(doc: Doc): string {
  const graph = buildGraph(doc, registry);
  const from = edgesBy(graph.edges, "source");
  function tell(id: string): string {
    const card = locate(doc, id)?.card;
    const ways = from(id).map((edge) => (edge.loop ? "^" : tell(edge.target)));
    const onward = ways.length > 1 ? `(${ways.join("|")})` : (ways[0] ?? "");
    return `${card ? (card.config.text ?? card.action_type) : id === TRIGGER ? "" : "."}${onward}`;
  }
  return graph.roots.map(tell).join(" & ");
}

const uidOf = (doc: Doc, name: string) =>
  doc.steps
    .flatMap((one) => one.actions)
    .find((card) => (card.config.text ?? card.action_type) === name)?.uid as string;
const after = (doc: Doc, name: string, way = 0) =>
  edgesBy(buildGraph(doc, registry).edges, "source")(uidOf(doc, name))[way]?.place as Place;
const add = (doc: Doc, place: Place, { action_type, config }: ReturnType<typeof act>) =>
  insert(doc, registry, place, newCard(action_type, config, registry));

describe("editing", () => {
  test("a fork put between two cards rejoins at the second", () => {
    let doc = flow({ a: [say("1"), say("2")] });
    doc = add(doc, after(doc, "1"), act("if"));
    expect(read(doc)).toBe("1if(2.|2.)");
    doc = add(doc, after(doc, "if", 1), say("x"));
    expect(read(doc)).toBe("1if(2.|x2.)");
    expect(storedDocument(remove(doc, registry, uidOf(doc, "if")))).toEqual(
      storedDocument(flow({ a: [say("1"), say("2")] })),
    );
  });

  test("a fork at the end has branches that end apart, and deleting it keeps the first", () => {
    let doc = flow({ a: [say("1")] });
    doc = add(doc, after(doc, "1"), act("if"));
    doc = add(doc, after(doc, "if", 0), say("y"));
    doc = add(doc, after(doc, "if", 1), say("n"));
    expect(read(doc)).toBe("1if(y.|n.)");
    expect(read(remove(doc, registry, uidOf(doc, "if")))).toBe("1y.");
  });

  test("a timeout inside a nested field gets its own lane", () => {
    const doc = flow({ a: [say("1"), say("2")] });
    expect(read(add(doc, after(doc, "1"), act("ask", { policy: {} })))).toBe("1ask(2.|.)");
    expect(read(add(doc, after(doc, "1"), act("ask")))).toBe("1ask2.");
  });

  test("a new case rejoins with the others, and a dropped case's cards are not lost", () => {
    let doc = flow({ a: [say("1"), say("2")] });
    doc = add(doc, after(doc, "1"), act("switch", { cases: [] }));
    const uid = uidOf(doc, "switch");
    const set = (cases: Json[]) =>
      configure(doc, registry, uid, { ...locate(doc, uid)?.card.config, cases });
    doc = set([{}]);
    doc = add(doc, after(doc, "switch"), say("x"));
    expect(read(doc)).toBe("1switch(x2.|2.)");
    expect(read(set([]))).toBe("1switch2. & x2.");
  });

  test("a jump can name any card, even one in the middle of its own step", () => {
    let doc = flow({ a: [say("1"), say("2")] });
    doc = add(doc, after(doc, "2"), act(GOTO));
    const jump = uidOf(doc, GOTO);
    doc = configure(doc, registry, jump, { target_step_id: atCard(uidOf(doc, "2")) });
    expect(read(doc)).toBe(`12${GOTO}^`);
    expect(doc.steps.map((one) => one.actions.length)).toEqual([2, 2]);
  });

  test("ending a branch replaces its way to the join", () => {
    const doc = diamond();
    expect(isEndOfLane(doc, registry, after(doc, "if"))).toBe(false);
    expect(isEndOfLane(doc, registry, after(doc, "2"))).toBe(true);
    expect(read(add(doc, after(doc, "2"), act("end")))).toBe("1if(2end|34.)");
  });

  test("cards move within a step and to another branch, but not into their own", () => {
    const line = flow({ a: [say("1"), say("2"), act("end")] });
    const [one, two] = [uidOf(line, "1"), uidOf(line, "2")];
    expect(read(move(line, registry, one, neighbour(line, registry, one, 1) as Place))).toBe(
      "21end",
    );
    expect(neighbour(line, registry, two, 1)).toBeUndefined();
    const doc = diamond();
    expect(read(move(doc, registry, uidOf(doc, "1"), after(doc, "3")))).toBe("if(24.|314.)");
    const asking = flow({ a: [act("ask", { policy: { on_timeout_step: "b" } })], b: [say("t")] });
    expect(move(asking, registry, uidOf(asking, "ask"), after(asking, "t"))).toBe(asking);
  });

  test("a draft of any shape opens", () => {
    for (const raw of [{}, { steps: 3, trigger: [] }, { steps: [null, { actions: [1, {}] }] }]) {
      const graph = buildGraph(openDocument(raw), registry);
      expect(layOut(graph, () => ({ width: 1, height: 1 })).boxes.size).toBe(graph.nodes.length);
    }
  });
});

describe("the clipboard", () => {
  const paste = (source: Doc, names: string[], doc: Doc, place: Place) => {
    const text = copyCards(source, registry, new Set(names.map((name) => uidOf(source, name))));
    return pasteCards(doc, registry, place, readPieces(text as string));
  };

  test("a fork travels with its branches, and rejoins where it is pasted", () => {
    const other = flow({ b: [say("x"), say("y")] });
    expect(read(paste(diamond(), ["if"], other, after(other, "x")))).toBe("xif(2y.|3y.)");
    expect(read(paste(diamond(), ["4", "2", "if", "1"], other, after(other, "y")))).toBe(
      "xy1if(24.|34.)",
    );
  });

  test("several cards keep their order on a branch", () => {
    const doc = flow({ a: [act("if", { yes: "b", no: "b" })], b: [say("z")] });
    expect(read(paste(diamond(), ["4", "1"], doc, after(doc, "if", 1)))).toBe("if(z.|14z.)");
  });

  test("other text pastes nothing", () => {
    for (const text of ["", "hello", "null", '{"format": "rumbo/cards", "pieces": [1, {}]}']) {
      expect(readPieces(text)).toEqual([]);
    }
  });
});

test("a burst of typing is one undo, and an edit forgets what was undone", () => {
  let history = record(begin("a"), "ab", { key: "name", at: 0 });
  history = record(history, "abc", { key: "name", at: 300 });
  history = record(history, "abcd", { key: "name", at: 5000 });
  expect([undo(history).present, undo(undo(history)).present]).toEqual(["abc", "a"]);
  expect(redo(undo(history)).present).toBe("abcd");
  expect(record(undo(history), "x").future).toEqual([]);
});

function seeded(seed: number) {
  let state = seed;
  return <T>(options: T[]) => {
    state = (state * 48271) % 2147483647;
    return options[state % options.length] as T;
  };
}

function expectClean(graph: Graph) {
  const { boxes, routes } = layOut(graph, ({ card }) => ({
    width: card ? 280 : 90,
    height: card ? 72 : 30,
  }));
  const all = [...boxes.values()];
  const overlap = (a: Box, b: Box) =>
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  expect(all.filter((a) => all.some((b) => a !== b && overlap(a, b)))).toEqual([]);
  for (const edge of graph.edges) {
    const points = routes.get(edge.id)?.points as Point[];
    const strokes = points.slice(1).map((to, index) => {
      const from = points[index] as Point;
      const [width, height] = [Math.abs(to.x - from.x), Math.abs(to.y - from.y)];
      return { x: Math.min(from.x, to.x), y: Math.min(from.y, to.y), width, height };
    });
    expect(
      strokes.filter((one) => (one.width && one.height) || all.some((box) => overlap(one, box))),
    ).toEqual([]);
    const [end, target] = [points.at(-1) as Point, boxes.get(edge.target) as Box];
    expect(end.y === target.y && end.x > target.x && end.x < target.x + target.width).toBe(true);
  }
}

test("in any graph, no cards overlap and no line crosses a card", () => {
  for (let seed = 1; seed <= 150; seed++) {
    const pick = seeded(seed * 7919);
    const ids = [..."abcdefghijkl"].slice(0, 2 + (seed % 11));
    const tails = () => [
      [],
      [go(pick(ids))],
      [act("if", { yes: pick(ids), no: pick(ids) })],
      [act("switch", { cases: [{ to: pick(ids) }, { to: pick(ids) }, {}], otherwise: pick(ids) })],
    ];
    const heads = () => [
      [],
      [say("x")],
      [act("ask", { policy: { on_timeout_step: pick(ids) } }), say("y")],
    ];
    const steps = ids.map((id) => [id, [...pick(heads()), ...pick(tails())]]);
    expectClean(buildGraph(flow(Object.fromEntries(steps)), registry));
  }
});

test("any run of edits leaves every link whole, every card reachable and forks last", () => {
  for (let seed = 1; seed <= 40; seed++) {
    const pick = seeded(seed * 104729);
    let doc = flow({ start: [] });
    for (let edit = 0; edit < 25; edit++) {
      const graph = buildGraph(doc, registry);
      const place = pick(graph.edges.flatMap((edge) => edge.place ?? []));
      const uid = pick(graph.nodes).card?.uid;
      const kinds = [
        say("x"),
        act("if"),
        act("ask", { policy: {} }),
        act("switch", { cases: [{}, {}] }),
      ];
      const kind = uid ? pick(["add", "add", "add", "remove", "move", "paste"]) : "add";
      if (!uid || kind === "add") doc = add(doc, place, pick(kinds));
      else if (kind === "remove") doc = remove(doc, registry, uid);
      else if (kind === "move") doc = move(doc, registry, uid, place);
      else
        doc = pasteCards(
          doc,
          registry,
          place,
          readPieces(copyCards(doc, registry, new Set([uid])) as string),
        );

      const ids = doc.steps.map((one) => one.id);
      const cards = doc.steps.flatMap((one) => one.actions);
      expect(new Set(ids).size).toBe(ids.length);
      expect(targetsOf(cards, registry).filter((id) => !ids.includes(id))).toEqual([]);
      expect(
        cards.flatMap((card) => linksOf(card, registry)).filter((link) => !link.target),
      ).toEqual([]);
      const early = doc.steps.flatMap((one) => one.actions.slice(0, -1));
      expect(early.filter((card) => registry[card.action_type]?.is_terminal)).toEqual([]);
      if (kind !== "paste")
        expect(buildGraph(doc, registry).roots.length, `${seed} ${kind}`).toBeLessThanOrEqual(
          graph.roots.length,
        );
    }
    expectClean(buildGraph(doc, registry));
  }
});
