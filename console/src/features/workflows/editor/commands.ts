/** What the buttons and the keyboard do to the chosen cards. */

import { useWindowEvent } from "@mantine/hooks";
import { notify } from "@/kit";
import { copyCards, pasteCards, readPieces } from "../model/clipboard";
import { locate, TRIGGER } from "../model/document";
import { move, neighbour, remove } from "../model/edits";
import type { Place } from "../model/graph";
import { isTerminal, type Registry } from "../model/registry";
import { endOfMainLine } from "../model/steps";
import { say } from "../words/text";
import type { Draft } from "./draft";

export type Commands = ReturnType<typeof commandsFor>;

export function commandsFor(
  draft: Draft,
  registry: Registry,
  chosen: string[],
  choose: (ids: string[]) => void,
  opening?: Place,
) {
  const text = () => copyCards(draft.doc, registry, new Set(chosen));

  /** The open "+", or after the chosen card (before it, if it ends its lane), or else the end. */
  function place(): Place {
    const last = chosen.at(-1) ?? "";
    const at = locate(draft.doc, last);
    if (opening) return opening;
    if (last === TRIGGER) return { step: draft.doc.steps[0].id, index: 0 };
    if (!at) return endOfMainLine(draft.doc, registry);
    return { step: at.step, index: at.index + (isTerminal(at.card, registry) ? 0 : 1) };
  }

  function paste(copied = "") {
    const pieces = readPieces(copied);
    if (!pieces.length) return notify(say("edit.nothingToPaste"), "red");
    draft.edit((doc) => pasteCards(doc, registry, place(), pieces));
    choose(pieces.map((piece) => piece.card.uid));
  }

  const beside = (by: -1 | 1) =>
    chosen.length === 1 ? neighbour(draft.doc, registry, chosen[0], by) : undefined;
  const refused = () => notify(say("edit.useKeyboard"), "red");
  return {
    text,
    place,
    paste,
    beside,
    duplicate: () => paste(text()),
    shift(by: -1 | 1) {
      const to = beside(by);
      if (to) draft.edit((doc) => move(doc, registry, chosen[0], to));
    },
    remove() {
      draft.edit((doc) => chosen.reduce((result, uid) => remove(result, registry, uid), doc));
      choose([]);
    },
    // Browsers give pages the clipboard only over HTTPS, but the keyboard's copy and paste always work.
    copyByButton: () =>
      Promise.resolve()
        .then(() => navigator.clipboard.writeText(text() ?? ""))
        .then(() => notify(say("copied")), refused),
    pasteByButton: () =>
      Promise.resolve()
        .then(() => navigator.clipboard.readText())
        .then(paste, refused),
  };
}

const within = (event: Event, selector: string) =>
  event.target instanceof Element && Boolean(event.target.closest(selector));
const isTyping = (event: Event) =>
  within(event, "input, textarea, select, [contenteditable], [role=dialog], [role=menu]");

export function useShortcuts(
  draft: Draft,
  commands: Commands,
  editable: boolean,
  openPalette: () => void,
) {
  function copy(event: ClipboardEvent) {
    const text = isTyping(event) || getSelection()?.toString() ? undefined : commands.text();
    if (!text) return;
    event.preventDefault();
    event.clipboardData?.setData("text/plain", text);
    if (event.type === "cut" && editable) commands.remove();
  }
  useWindowEvent("copy", copy as EventListener);
  useWindowEvent("cut", copy as EventListener);
  useWindowEvent("paste", ((event: ClipboardEvent) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    const isForPalette = within(event, "[data-panel] [type=search]") && readPieces(text).length > 0;
    if (!editable || (isTyping(event) && !isForPalette)) return;
    event.preventDefault();
    commands.paste(text);
  }) as EventListener);

  useWindowEvent("keydown", (event) => {
    if (!editable || isTyping(event)) return;
    const held = [
      (event.ctrlKey || event.metaKey) && "mod",
      event.altKey && "alt",
      event.shiftKey && "shift",
    ];
    const keys = [...held, event.key.toLowerCase()].filter(Boolean).join("+");
    const anywhere = {
      "mod+z": draft.undo,
      "mod+shift+z": draft.redo,
      "mod+y": draft.redo,
      "mod+s": draft.save,
    };
    const onCanvas = {
      a: openPalette,
      delete: commands.remove,
      backspace: commands.remove,
      "mod+d": () => commands.text() && commands.duplicate(),
      "alt+arrowup": () => commands.shift(-1),
      "alt+arrowdown": () => commands.shift(1),
    };
    const known: Record<string, (() => unknown) | undefined> = {
      ...anywhere,
      ...((within(event, "[data-canvas]") || event.target === document.body) && onCanvas),
    };
    if (!known[keys]) return;
    event.preventDefault();
    known[keys]();
  });
}
