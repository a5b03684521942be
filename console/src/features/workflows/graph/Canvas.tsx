import "@xyflow/react/dist/base.css";
import { shallowEqual, useCallbackRef } from "@mantine/hooks";
import { Background, MiniMap, ReactFlow, ReactFlowProvider, useReactFlow } from "@xyflow/react";
import { type KeyboardEvent, type ReactNode, useMemo, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import type { Definitions } from "../definitions";
import { type Doc, GOTO, stepOf, TRIGGER } from "../model/document";
import { buildGraph, type GraphNode, type Place } from "../model/graph";
import { type Box, layOut, type Point } from "../model/layout";
import { isTerminal } from "../model/registry";
import { Controls } from "./Controls";
import { type StepCounts, tallyOf } from "./counts";
import classes from "./graph.module.css";
import { Lines, type Opening, openingsOf } from "./Lines";
import {
  type FlowNode,
  NodeContext,
  type NodeData,
  nodeTypes,
  type Severity,
  sizeOf,
} from "./Nodes";
import { nextTo, useViewport } from "./viewport";

export interface CanvasProps {
  doc: Doc;
  definitions: Definitions;
  counts?: StepCounts;
  /** By node, the most serious first. */
  problems?: Map<string, { severity: Severity; message: string }[]>;
  chosen?: readonly string[];
  onChoose?: (ids: string[]) => void;
  editing?: {
    /** The "+" that is being filled. */
    opening?: string;
    onAdd: (opening: Opening) => void;
    onMove: (uid: string, place: Place) => void;
  };
  tools?: ReactNode;
}

const DROP_REACH = 120;
const MINIMAP_FROM = 10;
const NONE: string[] = [];

function Drawing({
  doc,
  definitions,
  counts,
  problems,
  chosen = NONE,
  onChoose,
  editing,
  tools,
}: CanvasProps) {
  const { t } = useTranslation("workflows");
  const flow = useReactFlow();
  const frame = useRef<HTMLElement>(null);
  const editable = Boolean(editing);

  const { graph, layout, openings } = useMemo(() => {
    const stuckOn = (step: string, index: number) =>
      counts?.[step]?.actions?.[index]?.runs?.paused_error;
    const stuck = doc.steps.flatMap((step) =>
      step.actions.filter((_, index) => stuckOn(step.id, index)),
    );
    const reveal = new Set([
      ...chosen,
      ...(problems?.keys() ?? []),
      ...stuck.map((card) => card.uid),
    ]);
    const graph = buildGraph(doc, definitions.actions, reveal);
    const layout = layOut(graph, (node) => sizeOf(node, Boolean(counts)));
    return { graph, layout, openings: editable ? openingsOf(graph, layout) : [] };
  }, [doc, definitions, counts, problems, chosen, editable]);
  useViewport(layout, chosen.at(-1));

  const [dragged, setDragged] = useState<Point & { id: string }>();
  const drop =
    dragged && dropTarget(openings, { ...(layout.boxes.get(dragged.id) as Box), ...dragged });

  function dataOf(node: GraphNode): NodeData {
    const { id, kind, card, at } = node;
    const [problem] = problems?.get(id) ?? [];
    return {
      kind,
      card,
      trigger: kind === "trigger" ? doc.trigger : undefined,
      stepName: at?.index === 0 ? stepOf(doc, at.step)?.name : undefined,
      leadsTo:
        card?.action_type === GOTO
          ? stepOf(doc, card.config.target_step_id as string)?.actions[0]
          : undefined,
      chosen: chosen.includes(id),
      severity: problem?.severity,
      problem: problem?.message,
      ...(counts && tallyOf(node, doc, counts)),
    };
  }

  // React Flow redraws only the nodes whose objects are new.
  const drawn = useRef(new Map<string, FlowNode>());
  const nodes = graph.nodes.map((node): FlowNode => {
    const { id, card } = node;
    const { width, height, ...place } = layout.boxes.get(id) as Box;
    const { x, y } = dragged?.id === id ? dragged : place;
    const draggable = editable && Boolean(card && !isTerminal(card, definitions.actions));
    const [old, data] = [drawn.current.get(id), dataOf(node)];
    const isSame =
      old?.position.x === x &&
      old.position.y === y &&
      old.draggable === draggable &&
      shallowEqual(old.data, data);
    return isSame
      ? old
      : {
          id,
          type: "tile",
          position: { x, y },
          width,
          height,
          measured: { width, height },
          handles: [],
          draggable,
          data,
        };
  });
  drawn.current = new Map(nodes.map((node) => [node.id, node]));

  const choose = useCallbackRef((id: string, adding: boolean) => {
    const others = chosen.filter((one) => one !== id);
    onChoose?.(!adding ? [id] : others.length < chosen.length ? others : [...others, id]);
  });
  const isChoosable = Boolean(onChoose);
  const context = useMemo(
    () => ({ definitions, choose: isChoosable ? choose : undefined }),
    [definitions, isChoosable, choose],
  );
  const add = useCallbackRef((id: string) =>
    editing?.onAdd(openings.find((one) => one.id === id) as Opening),
  );

  function onKeyDown(event: KeyboardEvent) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "+" || event.key === "=") void flow.zoomIn();
    if (event.key === "-") void flow.zoomOut();
    if (event.key === "0") void flow.fitView({ maxZoom: 1 });
    if (!event.key.startsWith("Arrow") || !onChoose) return;
    event.preventDefault();
    const cards = graph.nodes
      .filter((node) => node.card || node.id === TRIGGER)
      .map((node) => node.id);
    const next = chosen.length
      ? nextTo(layout, cards, chosen.at(-1) as string, event.key)
      : TRIGGER;
    if (!next) return;
    onChoose(event.shiftKey ? [...chosen.filter((one) => one !== next), next] : [next]);
    // A card that is out of view is not in the page yet.
    const card = frame.current?.querySelector<HTMLElement>(`[data-node="${next}"]`);
    (card ?? frame.current)?.focus({ preventScroll: true });
  }

  return (
    <section
      ref={frame}
      className={classes.canvas}
      aria-label={t("graph.label")}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys move among its cards.
      tabIndex={0}
      onKeyDown={onKeyDown}
      data-canvas
      data-dragging={dragged ? true : undefined}
    >
      <NodeContext value={context}>
        <ReactFlow
          nodes={nodes}
          nodeTypes={nodeTypes}
          onlyRenderVisibleElements={nodes.length > 40}
          onNodeDrag={(_, { id, position }) => setDragged({ id, ...position })}
          onNodeDragStop={(_, { id }) => {
            if (drop) editing?.onMove(id, drop.place);
            setDragged(undefined);
          }}
          onPaneClick={() => onChoose?.([])}
          nodeDragThreshold={6}
          nodeClickDistance={6}
          paneClickDistance={4}
          nodesFocusable={false}
          nodesConnectable={false}
          elementsSelectable={false}
          disableKeyboardA11y
          deleteKeyCode={null}
          selectionKeyCode={null}
          panActivationKeyCode={null}
          panOnScroll
          zoomOnDoubleClick={false}
          minZoom={0.02}
          maxZoom={1.5}
          attributionPosition="top-right"
        >
          <Background gap={20} size={1.4} color="var(--dots)" />
          <Lines
            {...{ graph, layout, definitions, openings }}
            active={drop?.id ?? editing?.opening}
            onAdd={add}
          />
          <Controls>{tools}</Controls>
          {nodes.length >= MINIMAP_FROM && (
            <MiniMap
              pannable
              zoomable
              ariaLabel={t("graph.minimap")}
              nodeBorderRadius={16}
              style={{ width: 140, height: 110 }}
            />
          )}
        </ReactFlow>
      </NodeContext>
    </section>
  );
}

function dropTarget(openings: Opening[], card: Box) {
  const distance = ({ x, y }: Point) =>
    Math.hypot((x - card.x - card.width / 2) / 2, y - card.y - card.height / 2);
  return openings
    .filter((one) => distance(one) < DROP_REACH)
    .sort((a, b) => distance(a) - distance(b))[0];
}

/** The workflow as a drawing. It fills the flex container that it is put in. */
export function Canvas(props: CanvasProps) {
  return (
    <ReactFlowProvider>
      <Drawing {...props} />
    </ReactFlowProvider>
  );
}
