/** The graph that a document describes. The document is the truth; this is derived each time. */

import {
  type Card,
  type Doc,
  GOTO,
  type Path,
  type Position,
  plainJump,
  TRIGGER,
} from "./document";
import { isTerminal, type Link, linksOf, type Registry } from "./registry";

/** Where a card can go: at a position, or first on one branch of a card. */
export type Place = Position | { uid: string; path: Path };

export interface GraphNode {
  id: string;
  /** An exit is where runs complete; a gap is a branch that leads nowhere yet. */
  kind: "trigger" | "card" | "exit" | "gap";
  at?: Position;
  card?: Card;
}

export interface GraphEdge {
  id: string;
  source: string;
  target: string;
  link?: Link;
  place?: Place;
  /** It leads back to a card that the run has passed. */
  loop?: boolean;
}

export interface Graph {
  /** In reading order, depth first. */
  nodes: GraphNode[];
  edges: GraphEdge[];
  /** The trigger, then the head of each part that nothing leads to. */
  roots: string[];
}

export function edgesBy(edges: GraphEdge[], end: "source" | "target") {
  const found = new Map<string, GraphEdge[]>();
  for (const edge of edges) {
    if (!found.get(edge[end])?.push(edge)) found.set(edge[end], [edge]);
  }
  return (id: string) => found.get(id) ?? [];
}

/** A jump onward is drawn as a bare line, unless its card is among those to `reveal`. */
export function buildGraph(doc: Doc, registry: Registry, reveal?: ReadonlySet<string>): Graph {
  const graph = explore(everyCard(doc, registry));
  const from = edgesBy(graph.edges, "source");
  const bypass = new Map<string, string>();
  for (const { id, card } of graph.nodes) {
    const [edge] = from(id);
    if (plainJump(card) && edge && !edge.loop && !reveal?.has(id) && !graph.roots.includes(id)) {
      bypass.set(id, edge.target);
    }
  }
  const beyond = (id: string): string => (bypass.has(id) ? beyond(bypass.get(id) as string) : id);
  return {
    roots: graph.roots,
    nodes: graph.nodes.filter((node) => !bypass.has(node.id)),
    edges: graph.edges
      .filter((edge) => !bypass.has(edge.source))
      .map((edge) => ({ ...edge, target: beyond(edge.target) })),
  };
}

function everyCard(doc: Doc, registry: Registry) {
  const nodes: GraphNode[] = [{ id: TRIGGER, kind: "trigger" }];
  const edges: GraphEdge[] = [];
  const exitOf = (number: number) => `exit.${number}`;
  const heads = new Map<string, string>();
  for (const [number, step] of doc.steps.entries()) {
    if (!heads.has(step.id)) heads.set(step.id, step.actions[0]?.uid ?? exitOf(number));
  }
  const first = doc.steps[0]?.id as string;
  const start = { step: first, index: 0 };
  edges.push({ id: TRIGGER, source: TRIGGER, target: heads.get(first) as string, place: start });

  for (const [number, { id: step, actions }] of doc.steps.entries()) {
    for (const [index, card] of actions.entries()) {
      const source = card.uid;
      nodes.push({ id: source, kind: "card", at: { step, index }, card });
      if (!isTerminal(card, registry)) {
        const target = actions[index + 1]?.uid ?? exitOf(number);
        edges.push({ id: source, source, target, place: { step, index: index + 1 } });
      }
      for (const link of linksOf(card, registry)) {
        const id = [source, ...link.path].join("/");
        const target = heads.get(link.target ?? "");
        if (card.action_type === GOTO) {
          if (target) edges.push({ id, source, target });
        } else if (link.target || link.required) {
          if (!target) nodes.push({ id, kind: "gap" });
          const place = { uid: source, path: link.path };
          edges.push({ id, source, target: target ?? id, link, place });
        }
      }
    }
    const last = actions.at(-1);
    if (!last || !isTerminal(last, registry)) {
      nodes.push({ id: exitOf(number), kind: "exit", at: { step, index: actions.length } });
    }
  }
  return { nodes, edges };
}

function explore({ nodes, edges }: Omit<Graph, "roots">): Graph {
  const from = edgesBy(edges, "source");
  const into = edgesBy(edges, "target");
  const order = new Map<string, number>();
  const trail = new Set<string>();
  function visit(id: string) {
    order.set(id, order.size);
    trail.add(id);
    for (const edge of from(id)) {
      if (trail.has(edge.target)) edge.loop = true;
      else if (!order.has(edge.target)) visit(edge.target);
    }
    trail.delete(id);
  }
  for (const { id } of [...nodes.filter((node) => !into(node.id).length), ...nodes]) {
    if (!order.has(id)) visit(id);
  }
  const roots = [...order.keys()].filter((id) => into(id).every((edge) => edge.loop));
  const rank = (node: GraphNode) => order.get(node.id) as number;
  return { nodes: [...nodes].sort((a, b) => rank(a) - rank(b)), edges, roots };
}
