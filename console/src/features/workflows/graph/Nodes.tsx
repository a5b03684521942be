import type { Node, NodeProps } from "@xyflow/react";
import { CircleAlert, Flag, TriangleAlert } from "lucide-react";
import { createContext, memo, type ReactNode, use } from "react";
import { useTranslation } from "react-i18next";
import { formatNumber } from "@/kit";
import type { Definitions } from "../definitions";
import type { Card, Trigger } from "../model/document";
import type { GraphNode } from "../model/graph";
import type { Size } from "../model/layout";
import {
  actionTitle,
  cardInWords,
  cardSummary,
  triggerSummary,
  triggerTitle,
} from "../words/cards";
import classes from "./graph.module.css";
import { ActionIconTile, TriggerIcon } from "./icons";

export type Severity = "error" | "warning";

/** Flat, so that a node which has not changed can be told at a glance and left alone. */
export type NodeData = {
  kind: GraphNode["kind"];
  card?: Card;
  trigger?: Trigger;
  /** The name of the step that this card begins. */
  stepName?: string | null;
  /** For a jump, the card that it leads to. */
  leadsTo?: Card;
  chosen: boolean;
  severity?: Severity;
  problem?: string;
  entered?: number;
  here?: number;
  stuck?: number;
};
export type FlowNode = Node<NodeData>;

export const NodeContext = createContext(
  {} as { definitions: Definitions; choose?: (id: string, adding: boolean) => void },
);

export function sizeOf({ kind }: GraphNode, counted: boolean): Size {
  if (kind === "exit" || kind === "gap") return { width: counted ? 150 : 120, height: 30 };
  return { width: 272, height: counted ? 102 : 72 };
}

function Figures({ entered, here, stuck }: NodeData) {
  const { t } = useTranslation("workflows");
  const figure = (key: string, count: number) => (
    <span data-figure={key}>
      <b>{formatNumber(count)}</b> {t(`counts.${key}`, { count })}
    </span>
  );
  return (
    <span className={classes.figures}>
      {entered !== undefined && figure("entered", entered)} {!!here && figure("here", here)}{" "}
      {!!stuck && figure("stuck", stuck)}
    </span>
  );
}

function Frame({
  id,
  data,
  className,
  children,
}: {
  id: string;
  data: NodeData;
  className: string;
  children: ReactNode;
}) {
  const { choose } = use(NodeContext);
  const shared = { className, "data-node": id, "data-severity": data.severity };
  if (!choose) return <div {...shared}>{children}</div>;
  return (
    <button
      {...shared}
      type="button"
      aria-pressed={data.chosen}
      onClick={(event) => choose(id, event.shiftKey || event.metaKey || event.ctrlKey)}
    >
      {children}
    </button>
  );
}

function Tile({ id, data }: NodeProps<FlowNode>) {
  const { t } = useTranslation("workflows");
  const { definitions } = use(NodeContext);
  const { kind, card, trigger, leadsTo, severity, entered } = data;
  if (!card && !trigger) {
    return (
      <div className={classes.exit} data-gap={kind === "gap" || undefined}>
        <Flag size={13} />
        {t(`graph.${kind}`)}
        {entered !== undefined && <b>{formatNumber(entered)}</b>}
      </div>
    );
  }
  const own = trigger as Trigger;
  const title = card
    ? actionTitle(card.action_type, definitions)
    : t("graph.trigger", { name: triggerTitle(own.type, definitions) });
  const summary = leadsTo
    ? cardInWords(leadsTo, definitions)
    : card
      ? cardSummary(card, definitions)
      : triggerSummary(own, definitions);
  const Mark = severity === "error" ? CircleAlert : TriangleAlert;
  return (
    <Frame id={id} data={data} className={classes.card}>
      <span className={classes.body}>
        {card ? (
          <ActionIconTile type={card.action_type} definitions={definitions} />
        ) : (
          <TriggerIcon />
        )}
        <span className={classes.words}>
          <span className={classes.title}>
            {title} {data.stepName && <small>{data.stepName}</small>}
          </span>{" "}
          <span className={classes.summary}>
            {summary || (severity === "error" && t("graph.unfinished"))}
          </span>
        </span>
        {severity && (
          <span
            className={classes.mark}
            role="img"
            title={data.problem}
            aria-label={`${t(`problems.${severity}`)}: ${data.problem}`}
          >
            <Mark size={16} />
          </span>
        )}
      </span>{" "}
      {data.here !== undefined && <Figures {...data} />}
    </Frame>
  );
}

export const nodeTypes = { tile: memo(Tile) };
