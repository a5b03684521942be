import { useReactFlow, useStore } from "@xyflow/react";
import { useEffect, useEffectEvent, useRef } from "react";
import { TRIGGER } from "../model/document";
import type { Box, Layout, Point } from "../model/layout";

const MARGIN = 40;
const SMALLEST_READABLE = 0.7;

/** Opens on as much as stays readable, from the top, and then keeps the chosen card in view. */
export function useViewport(layout: Layout, chosen: string | undefined) {
  const flow = useReactFlow();
  const width = useStore((state) => state.width);
  const height = useStore((state) => state.height);
  const isReady = useStore((state) => Boolean(state.panZoom && state.width));
  const opened = useRef(false);

  const open = useEffectEvent(() => {
    const boxes = [...layout.boxes.values()];
    const left = Math.min(...boxes.map((box) => box.x));
    const right = Math.max(...boxes.map((box) => box.x + box.width));
    const bottom = Math.max(...boxes.map((box) => box.y + box.height));
    const fits = Math.min((width - 2 * MARGIN) / (right - left), (height - 2 * MARGIN) / bottom);
    const zoom = Math.min(1, Math.max(fits, SMALLEST_READABLE));
    const first = layout.boxes.get(TRIGGER) as Box;
    const middle = (right - left) * zoom < width ? (left + right) / 2 : first.x + first.width / 2;
    void flow.setViewport({ x: width / 2 - middle * zoom, y: MARGIN, zoom });
  });

  const reveal = useEffectEvent((box: Box) => {
    const { x, y, zoom } = flow.getViewport();
    const nudge = (start: number, length: number, room: number, margin: number) =>
      Math.max(0, margin - start) || Math.min(0, room - margin - start - length);
    const dx = nudge(x + box.x * zoom, box.width * zoom, width, MARGIN);
    const dy = nudge(y + box.y * zoom, box.height * zoom + 130 * zoom, height, MARGIN);
    if (dx || dy) void flow.setViewport({ x: x + dx, y: y + dy, zoom });
  });

  // A side panel takes its room from the right; the drawing stays in the middle of what is left.
  const lastWidth = useRef(0);
  useEffect(() => {
    if (!isReady) return;
    const viewport = flow.getViewport();
    if (opened.current)
      void flow.setViewport({ ...viewport, x: viewport.x + (width - lastWidth.current) / 2 });
    else open();
    opened.current = true;
    lastWidth.current = width;
  }, [isReady, width, flow]);

  const box = chosen ? layout.boxes.get(chosen) : undefined;
  const where = box && isReady && `${chosen} ${box.x} ${box.y} ${width}`;
  const revealChosen = useEffectEvent(() => box && reveal(box));
  useEffect(() => {
    if (where) revealChosen();
  }, [where]);
}

const DIRECTIONS: Record<string, Point | undefined> = {
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
};

/** The nearest of these nodes in the direction of an arrow key. */
export function nextTo(
  layout: Layout,
  ids: string[],
  from: string,
  key: string,
): string | undefined {
  const [way, start] = [DIRECTIONS[key], layout.boxes.get(from)];
  if (!way || !start) return;
  const distances = ids.flatMap((id) => {
    const box = layout.boxes.get(id) as Box;
    const [dx, dy] = [box.x - start.x, box.y - start.y];
    const [ahead, aside] = [dx * way.x + dy * way.y, Math.abs(dx * way.y + dy * way.x)];
    return ahead > 0 ? [{ id, distance: ahead + aside * (way.y ? 0.3 : 3) }] : [];
  });
  return distances.sort((a, b) => a.distance - b.distance)[0]?.id;
}
