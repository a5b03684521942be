/** Turns lanes into pixels. Lines run sideways only in the spaces between rows. */

import { edgesBy, type Graph, type GraphEdge, type GraphNode } from "./graph";
import { arrange, type Bend, LABEL_WIDTH, type Spot } from "./lanes";

export interface Point {
  x: number;
  y: number;
}
export interface Size {
  width: number;
  height: number;
}
export type Box = Point & Size;

export interface Route {
  points: Point[];
  label?: Point;
  plus: Point;
}

export interface Layout {
  boxes: Map<string, Box>;
  routes: Map<string, Route>;
  /** The "+" on the stretch that several lines share before a card. */
  joins: Map<string, Point>;
}

// Heights within the space below a row.
const FORK = { bend: 20, label: 46, plus: 80, end: 108 };
const PLAIN = { plus: 24, end: 52 };
const JOIN = { stem: 50, plus: 27, track: 12 };
const CLEARANCE = 28;

export function layOut(graph: Graph, sizeOf: (node: GraphNode) => Size): Layout {
  const sizes = new Map(graph.nodes.map((node) => [node.id, sizeOf(node)]));
  const size = (id: string) => sizes.get(id) as Size;
  const { spots, bendsOf } = arrange(graph, (id) => size(id).width);
  const spot = (id: string) => spots.get(id) as Spot;
  const from = edgesBy(graph.edges, "source");
  const onward = graph.edges.filter((edge) => !edge.loop);
  const into = edgesBy(onward, "target");
  const isFork = (edge: GraphEdge) => from(edge.source).length > 1;

  const rows: { height: number; upper: number; lower: number; top: number }[] = [];
  const row = (number: number) => {
    rows[number] ??= { height: 0, upper: PLAIN.end, lower: 0, top: 0 };
    return rows[number];
  };
  for (const { id } of graph.nodes) {
    const own = row(spot(id).row);
    own.height = Math.max(own.height, size(id).height);
    if (from(id).length > 1) own.upper = FORK.end;
    if (into(id).length > 1) {
      const above = row(spot(id).row - 1);
      above.lower = Math.max(above.lower, JOIN.stem);
    }
  }
  for (const { row: number, track } of onward.flatMap(bendsOf)) {
    if (track === undefined) continue;
    row(number).lower = Math.max(row(number).lower, JOIN.stem + track * JOIN.track);
  }
  rows.reduce((top, one) => {
    one.top = top;
    return top + one.height + one.upper + one.lower;
  }, 0);

  const foot = (number: number) => row(number).top + row(number).height;
  const yOf = ({ row: number, track }: Bend) =>
    track === undefined
      ? foot(number) + FORK.bend
      : row(number + 1).top - JOIN.stem - track * JOIN.track;

  const boxes = new Map<string, Box>();
  const joins = new Map<string, Point>();
  for (const { id } of graph.nodes) {
    const [x, y] = [spot(id).x, row(spot(id).row).top];
    boxes.set(id, { x: x - size(id).width / 2, y, ...size(id) });
    if (into(id).length > 1) joins.set(id, { x, y: y - JOIN.plus });
  }
  const box = (id: string) => boxes.get(id) as Box;

  const routes = new Map<string, Route>();
  const obstacles = [...boxes.values()];
  // Loops come last, as they find their way round everything else.
  for (const edge of [...onward, ...graph.edges.filter((one) => one.loop)]) {
    const source = spot(edge.source);
    let x = source.x;
    const points = [{ x, y: box(edge.source).y + box(edge.source).height }];
    for (const bend of bendsOf(edge)) {
      if (bend.x !== x) points.push({ x, y: yOf(bend) }, { x: bend.x, y: yOf(bend) });
      x = bend.x;
    }
    const lane = (bendsOf(edge)[0] as Bend).x;
    const below = foot(source.row);
    const heights = isFork(edge) ? FORK : PLAIN;
    const label = isFork(edge) ? { x: lane, y: below + FORK.label } : undefined;
    if (label)
      obstacles.push({ x: lane - LABEL_WIDTH / 2, y: label.y, width: LABEL_WIDTH, height: 1 });
    if (edge.loop) {
      const turn = { x, y: below + heights.end - (edge.place ? 6 : 26) };
      points.push(turn, ...wayBack(turn, box(edge.target), obstacles));
    } else {
      points.push({ x, y: box(edge.target).y });
    }
    obstacles.push(...uprights(points));
    routes.set(edge.id, { points, label, plus: { x: lane, y: below + heights.plus } });
  }
  return { boxes, routes, joins };
}

/** Up the nearest free corridor, and into the top of the target from that side. */
function wayBack(turn: Point, target: Box, obstacles: Box[]): Point[] {
  const top = target.y - 18;
  const middle = target.x + target.width / 2;
  const inTheWay = obstacles.filter((one) => one.y < turn.y && one.y + one.height > top);
  const detour = (x: number) => Math.abs(x - turn.x) * 1.01 + Math.abs(x - middle);
  const isFree = (x: number) =>
    inTheWay.every((one) => x <= one.x - CLEARANCE / 2 || x >= one.x + one.width + CLEARANCE / 2);
  const x = inTheWay
    .flatMap((one) => [one.x - CLEARANCE, one.x + one.width + CLEARANCE])
    .sort((a, b) => detour(a) - detour(b))
    .find(isFree) as number;
  const entry = middle + (Math.sign(x - middle) * target.width) / 3;
  return [
    { x, y: turn.y },
    { x, y: top },
    { x: entry, y: top },
    { x: entry, y: target.y },
  ];
}

const uprights = (points: Point[]): Box[] =>
  points.flatMap(({ x, y }, index) => {
    const next = points[index + 1];
    return next?.x === x
      ? [{ x, y: Math.min(y, next.y), width: 0, height: Math.abs(next.y - y) }]
      : [];
  });

/** An SVG path through right-angled points, with rounded corners. */
export function pathThrough(points: Point[], radius = 10): string {
  const toward = (from: Point, to: Point) => {
    const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
    const share = Math.min(radius, length / 2) / length;
    return `${from.x + (to.x - from.x) * share} ${from.y + (to.y - from.y) * share}`;
  };
  return points
    .map((point, index) => {
      const [before, after] = [points[index - 1], points[index + 1]];
      if (!before || !after) return `${before ? "L" : "M"}${point.x} ${point.y}`;
      return `L${toward(point, before)}Q${point.x} ${point.y} ${toward(point, after)}`;
    })
    .join("");
}
