import { useMemo, useState } from "react";
import { Loaded } from "@/kit";
import { useDefinitions } from "./definitions";
import { Canvas } from "./graph/Canvas";
import type { StepCounts } from "./graph/counts";
import classes from "./graph/graph.module.css";
import { type Json, locate, openDocument, type Position } from "./model/document";

interface GraphProps {
  document: Json;
  counts?: StepCounts;
  /** Makes the cards clickable. It gets nothing when the trigger or the background is clicked. */
  onChoose?: (at: Position | undefined) => void;
  height?: number | string;
}

/** A workflow that can be looked at but not changed. */
export default function WorkflowGraph({ document, counts, onChoose, height = 520 }: GraphProps) {
  const doc = useMemo(() => openDocument(document), [document]);
  const [chosen, setChosen] = useState<string[]>([]);
  function choose(ids: string[]) {
    setChosen(ids.slice(-1));
    onChoose?.(locate(doc, ids.at(-1) ?? ""));
  }
  return (
    <Loaded query={useDefinitions()}>
      {(definitions) => (
        <div className={classes.framed} style={{ height }}>
          <Canvas {...{ doc, definitions, counts, chosen }} onChoose={onChoose && choose} />
        </div>
      )}
    </Loaded>
  );
}
