/**
 * Gives each node a row and an x. A node's block is the node, a lane for each of its ways out,
 * and below those each card where its lanes rejoin. A line that leaves a block keeps a free
 * corridor down to the block's foot, so no line ever passes through a card.
 */

import { edgesBy, type Graph, type GraphEdge } from "./graph";

export interface Spot {
  x: number;
  row: number;
}

/** A line moves sideways to `x` in the space below `row`: at the top of it, or on a `track`. */
export interface Bend extends Spot {
  track?: number;
}

interface Line {
  edge: GraphEdge;
  bends: Bend[];
}

interface Block {
  left: number;
  right: number;
  rows: number;
  spots: Spot[];
  /** Lines that have yet to reach their target. */
  open: Line[];
}

const BETWEEN_LANES = 32;
export const LABEL_WIDTH = 168;

const xOf = (line: Line) => line.bends.at(-1)?.x ?? 0;
const empty = (width: number, open: Line[] = []): Block => ({
  left: -width / 2,
  right: width / 2,
  rows: 0,
  spots: [],
  open,
});

export function arrange(graph: Graph, widthOf: (id: string) => number) {
  const from = edgesBy(graph.edges, "source");
  const onward = graph.edges.filter((edge) => !edge.loop);
  const into = edgesBy(onward, "target");
  const spots = new Map<string, Spot>();
  const lines = new Map<string, Line>(graph.edges.map((edge) => [edge.id, { edge, bends: [] }]));

  function blockOf(id: string): Block {
    const spot = { x: 0, row: 0 };
    spots.set(id, spot);
    const block = { ...empty(widthOf(id)), rows: 1, spots: [spot] };
    const ways = from(id).map((edge) => lines.get(edge.id) as Line);
    const lanes = ways.map((line) => {
      const { loop, target } = line.edge;
      const lane = loop || into(target).length > 1 ? empty(0, loop ? [] : [line]) : blockOf(target);
      const room = ways.length > 1 ? LABEL_WIDTH / 2 : 0;
      return { ...lane, left: Math.min(lane.left, -room), right: Math.max(lane.right, room) };
    });
    const xs = sideBySide(lanes);
    // The way straight on stays straight; a pure fork sits midway over its lanes.
    const middle = ways[0]?.edge.link ? (xs.at(-1) as number) / 2 : 0;
    for (const [index, line] of ways.entries()) {
      const bend = { x: (xs[index] as number) - middle, row: 0 };
      attach(block, lanes[index] as Block, bend.x, 1);
      line.bends.unshift(bend);
      block.spots.push(bend);
    }
    return rejoin(block);
  }

  function rejoin(block: Block): Block {
    for (;;) {
      const arrived = edgesBy(
        block.open.map((line) => line.edge),
        "target",
      );
      const isReady = ({ edge }: Line) => arrived(edge.target).length === into(edge.target).length;
      const ready = block.open.filter(isReady);
      if (!ready.length) return block;

      const passing = block.open.filter((line) => !isReady(line));
      const joins = [...new Set(ready.map((line) => line.edge.target))].map((target) => {
        const meeting = ready.filter((line) => line.edge.target === target);
        return { lines: meeting, x: meetingPoint(meeting.map(xOf)), below: blockOf(target) };
      });
      const others = passing.map((line) => ({ lines: [line], x: xOf(line), below: empty(0) }));
      const items = [...joins, ...others];
      makeRoom(items);

      const row = block.rows;
      const tracks: [number, number][][] = [];
      block.open = passing;
      for (const { lines: group, x, below } of items) {
        const xs = [x, ...group.map(xOf)];
        const span: [number, number] = [Math.min(...xs), Math.max(...xs)];
        attach(block, below, x, row);
        if (span[0] === span[1]) continue;
        const track = freeTrack(tracks, span);
        for (const line of group) {
          const bend = { x, row: row - 1, track };
          line.bends.push(bend);
          block.spots.push(bend);
        }
      }
    }
  }

  const whole = empty(0);
  const parts = graph.roots.map(blockOf);
  for (const [index, x] of sideBySide(parts).entries()) attach(whole, parts[index] as Block, x, 0);
  rejoin(whole);
  return { spots, bendsOf: (edge: GraphEdge) => (lines.get(edge.id) as Line).bends };
}

function attach(block: Block, part: Block, x: number, row: number) {
  for (const spot of part.spots) {
    spot.x += x;
    spot.row += row;
    block.spots.push(spot);
  }
  block.left = Math.min(block.left, part.left + x);
  block.right = Math.max(block.right, part.right + x);
  block.rows = Math.max(block.rows, part.rows + row);
  block.open.push(...part.open);
}

function sideBySide(blocks: Block[]): number[] {
  let x = 0;
  return blocks.map((block, index) => {
    const before = blocks[index - 1];
    x += before ? before.right + BETWEEN_LANES - block.left : 0;
    return x;
  });
}

/** Back on the block's own axis if the lines lie about it. */
function meetingPoint(xs: number[]) {
  const [least, most] = [Math.min(...xs), Math.max(...xs)];
  return least <= 0 && most >= 0 ? 0 : (least + most) / 2;
}

/** The first item stays where it is, and the others give way outwards. */
function makeRoom(items: { x: number; below: Block }[]) {
  const sorted = [...items].sort((a, b) => a.x - b.x);
  const anchor = sorted.indexOf(items[0] as (typeof items)[number]);
  sorted.slice(anchor).reduce((before, item) => {
    item.x = Math.max(item.x, before.x + before.below.right + BETWEEN_LANES - item.below.left);
    return item;
  });
  sorted.slice(0, anchor + 1).reduceRight((after, item) => {
    item.x = Math.min(item.x, after.x + after.below.left - BETWEEN_LANES - item.below.right);
    return item;
  });
}

function freeTrack(tracks: [number, number][][], span: [number, number]) {
  const free = tracks.find((taken) => taken.every(([a, b]) => b < span[0] || a > span[1]));
  if (!free) return tracks.push([span]) - 1;
  free.push(span);
  return tracks.indexOf(free);
}
