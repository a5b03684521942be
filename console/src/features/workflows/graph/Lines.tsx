/** The layout has routed every line already, so they are one drawing and not React Flow's edges. */

import { ViewportPortal } from "@xyflow/react";
import { Plus } from "lucide-react";
import { memo } from "react";
import { useTranslation } from "react-i18next";
import type { Definitions } from "../definitions";
import type { Graph, GraphNode, Place } from "../model/graph";
import { type Layout, type Point, pathThrough, type Route } from "../model/layout";
import { actionTitle, wayInWords } from "../words/cards";
import classes from "./graph.module.css";

/** A "+" on the canvas. */
export interface Opening extends Point {
  id: string;
  place: Place;
}

export function openingsOf(graph: Graph, layout: Layout): Opening[] {
  return [
    ...graph.edges.flatMap(({ id, place }) =>
      place ? [{ id, place, ...(layout.routes.get(id) as Route).plus }] : [],
    ),
    ...graph.nodes.flatMap(({ id, at }) => {
      const point = layout.joins.get(id);
      return point && at ? [{ id: `join:${id}`, place: at, ...point }] : [];
    }),
  ];
}

const centredAt = (x: number, y: number) => ({
  transform: `translate(${x}px, ${y}px) translate(-50%, -50%)`,
});

interface AddProps extends Point {
  id: string;
  label: string;
  active: boolean;
  onAdd: (id: string) => void;
}

const Add = memo(({ id, x, y, label, active, onAdd }: AddProps) => (
  <button
    type="button"
    className={`${classes.add} nopan`}
    style={centredAt(x, y)}
    aria-label={label}
    aria-pressed={active}
    onClick={() => onAdd(id)}
  >
    <Plus size={14} />
  </button>
));

interface LinesProps {
  graph: Graph;
  layout: Layout;
  definitions: Definitions;
  openings: Opening[];
  active?: string;
  onAdd: (id: string) => void;
}

export const Lines = memo(({ graph, layout, definitions, openings, active, onAdd }: LinesProps) => {
  const { t } = useTranslation("workflows");
  const nodes = new Map(graph.nodes.map((node) => [node.id, node]));
  const titleOf = (id: string) => {
    const { card, kind } = nodes.get(id) as GraphNode;
    return card
      ? actionTitle(card.action_type, definitions)
      : t(kind === "trigger" ? "trigger.title" : "graph.exit");
  };
  const lines = graph.edges.map((edge) => {
    const route = layout.routes.get(edge.id) as Route;
    const { card } = nodes.get(edge.source) as GraphNode;
    const aside = edge.link && card && !definitions.actions[card.action_type]?.is_terminal;
    return {
      ...edge,
      route,
      dashed: edge.loop || aside,
      way: route.label && card && wayInWords(card, edge.link),
    };
  });
  const afters = new Map(
    lines.map(({ id, source, way }) => [
      id,
      t(way ? "graph.addOnBranch" : "graph.addAfter", { name: titleOf(source), way }),
    ]),
  );
  return (
    <ViewportPortal>
      <svg className={classes.lines} aria-hidden="true">
        <marker
          id="rumbo-arrow"
          viewBox="0 0 8 8"
          refX="7"
          refY="4"
          markerWidth="6"
          markerHeight="6"
          orient="auto"
        >
          <path d="M1 1 7 4 1 7z" />
        </marker>
        {lines.map(({ id, route, dashed, loop }) => (
          <path
            key={id}
            d={pathThrough(route.points)}
            data-dashed={dashed || undefined}
            data-loop={loop}
            markerEnd="url(#rumbo-arrow)"
          />
        ))}
      </svg>
      {lines.map(
        ({ id, route: { label }, way }) =>
          label && (
            <span key={id} className={classes.way} style={centredAt(label.x, label.y)} title={way}>
              {way}
            </span>
          ),
      )}
      {openings.map(({ id, x, y }) => {
        const label =
          afters.get(id) ?? t("graph.addBefore", { name: titleOf(id.replace("join:", "")) });
        return <Add key={id} {...{ id, x, y, label, onAdd }} active={id === active} />;
      })}
    </ViewportPortal>
  );
});
