import { Text } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { useDeferredValue, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import type { Definitions, Preset } from "../definitions";
import { Canvas } from "../graph/Canvas";
import { cardAt, GOTO, locate, TRIGGER } from "../model/document";
import { insert, isEndOfLane, move, newCard } from "../model/edits";
import type { Place } from "../model/graph";
import { SidePanel } from "../SidePanel";
import { WAIT_A_DAY } from "../widgets/ReplyWidget";
import { lookOf } from "../words/looks";
import classes from "../workflows.module.css";
import { CardPanel } from "./CardPanel";
import { commandsFor, useShortcuts } from "./commands";
import type { Draft } from "./draft";
import { Palette } from "./Palette";
import type { Problem } from "./problems";
import { CanvasTools, CardTools } from "./Tools";
import { TriggerPanel } from "./TriggerPanel";

interface EditorProps {
  draft: Draft;
  definitions: Definitions;
  problems: Map<string, Problem[]>;
  editable: boolean;
  chosen: string[];
  onChoose: (ids: string[]) => void;
}

const LAST_IN_A_LANE = [GOTO, "flow.end"];

export function Editor({ draft, definitions, problems, editable, chosen, onChoose }: EditorProps) {
  const { t } = useTranslation("workflows");
  const { doc } = draft;
  // What is typed shows in its field before a large drawing is laid out again.
  const drawn = useDeferredValue(doc);
  const registry = definitions.actions;
  const stage = useRef<HTMLDivElement>(null);
  // A place means nothing once the document has changed, by an undo for instance.
  const [asked, setAsked] = useState<{ id?: string; place: Place; doc: unknown }>();
  const opening = asked?.doc === doc ? asked : undefined;
  const [justAdded, setJustAdded] = useState<string>();

  function choose(ids: string[], added?: string) {
    setAsked(undefined);
    setJustAdded(added);
    onChoose(ids);
  }
  function chooseFromPanel(ids: string[], added?: string) {
    choose(ids, added);
    stage.current?.querySelector<HTMLElement>("[data-canvas]")?.focus({ preventScroll: true });
  }
  const close = () => chooseFromPanel([]);
  const commands = commandsFor(draft, registry, chosen, chooseFromPanel, opening?.place);
  useShortcuts(draft, commands, editable, () => setAsked({ place: commands.place(), doc }));
  useWindowEvent("keydown", ({ key, target }) => {
    const isBusy = (target as Element).closest?.(
      "[role=dialog], [data-expanded], [contenteditable]",
    );
    if (key === "Escape" && !isBusy && (opening || chosen.length)) close();
  });

  function add(place: Place, preset: Preset) {
    const filled = Object.entries(preset.config).filter(
      ([, value]) => value !== "" && value !== null,
    );
    const previous =
      "step" in place ? cardAt(doc, { ...place, index: place.index - 1 }) : undefined;
    const config = {
      ...(registry[preset.action_type]?.response_policy_default && { response_policy: WAIT_A_DAY }),
      ...Object.fromEntries(filled),
      ...lookOf(preset.action_type).begin?.(previous),
    };
    const card = newCard(preset.action_type, config, registry);
    draft.edit((now) => insert(now, registry, place, card));
    chooseFromPanel([card.uid], card.uid);
  }

  function panel() {
    if (opening) {
      const mayEnd = isEndOfLane(doc, registry, opening.place);
      const presets = definitions.presets.filter(
        (one) => mayEnd || !LAST_IN_A_LANE.includes(one.action_type),
      );
      return (
        <Palette
          key={opening.id}
          presets={presets}
          onPick={(preset) => add(opening.place, preset)}
          onPaste={commands.pasteByButton}
          onClose={close}
        />
      );
    }
    const tools = <CardTools {...{ commands, editable }} />;
    if (chosen.length > 1) {
      return (
        <SidePanel title={t("edit.chosen", { count: chosen.length })} tools={tools} onClose={close}>
          <Text c="dimmed">{t("edit.chosenHint")}</Text>
        </SidePanel>
      );
    }
    const [id] = chosen;
    // Nobody needs telling that the form they have just opened is still empty.
    const own = (problems.get(id) ?? []).filter((one) => !(id === justAdded && one.blank));
    const shared = { draft, definitions, problems: own, disabled: !editable, onClose: close };
    if (id === TRIGGER) return <TriggerPanel {...shared} />;
    const at = locate(doc, id);
    return at && <CardPanel key={id} {...shared} {...{ at, tools }} />;
  }

  const editing = {
    opening: opening?.id,
    onAdd: ({ id, place }: { id: string; place: Place }) => {
      onChoose([]);
      setAsked({ id, place, doc });
    },
    onMove: (uid: string, place: Place) => draft.edit((now) => move(now, registry, uid, place)),
  };
  return (
    <div ref={stage} className={classes.stage}>
      <Canvas
        doc={drawn}
        {...{ definitions, problems, chosen }}
        onChoose={choose}
        editing={editable ? editing : undefined}
        tools={editable && <CanvasTools draft={draft} />}
      />
      {panel()}
    </div>
  );
}
