import { autocompletion } from "@codemirror/autocomplete";
import { html } from "@codemirror/lang-html";
import { json } from "@codemirror/lang-json";
import { type LiquidCompletionConfig, liquid } from "@codemirror/lang-liquid";
import { yaml } from "@codemirror/lang-yaml";
import {
  HighlightStyle,
  LanguageSupport,
  StreamLanguage,
  syntaxHighlighting,
} from "@codemirror/language";
import { Annotation, Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { Input } from "@mantine/core";
import { minimalSetup } from "codemirror";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { nonce } from "@/app/nonce";
import classes from "./kit.module.css";

const plainText = new LanguageSupport(
  StreamLanguage.define({
    token: (line) => {
      line.skipToEnd();
      return null;
    },
  }),
);

const LANGUAGES = {
  html: () => html(),
  json: () => json(),
  yaml: () => yaml(),
  liquid: (completion?: LiquidCompletionConfig) => liquid({ ...completion, base: plainText }),
  "liquid-html": (completion?: LiquidCompletionConfig) => liquid(completion),
};

const text = (color: string) => `var(--mantine-color-${color}-text)`;
const highlighting = HighlightStyle.define([
  { tag: [tags.keyword, tags.brace, tags.operator], color: text("grape") },
  { tag: [tags.variableName, tags.propertyName], color: text("brand") },
  { tag: [tags.string, tags.attributeValue], color: text("teal") },
  { tag: [tags.number, tags.bool, tags.attributeName], color: text("orange") },
  { tag: tags.tagName, color: text("blue") },
  { tag: tags.comment, color: "var(--mantine-color-dimmed)" },
]);

const look = EditorView.theme({
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mantine-font-family-monospace)", fontSize: "13px" },
  ".cm-content": { padding: "8px 0" },
  ".cm-line": { padding: "0 12px" },
  ".cm-cursor": { borderColor: "var(--mantine-color-text)" },
  ".cm-placeholder": { color: "var(--mantine-color-placeholder)" },
  ".cm-selectionBackground": { background: "var(--mantine-color-brand-light-hover) !important" },
  ".cm-gutters": {
    background: "var(--rumbo-sunken)",
    color: "var(--mantine-color-dimmed)",
    border: "none",
  },
  ".cm-tooltip": { background: "var(--rumbo-surface)", border: "1px solid var(--rumbo-border)" },
});

const settings = new Compartment();
const fromOutside = Annotation.define<boolean>();

interface EditorProps {
  value: string;
  onChange?: (value: string) => void;
  label: string;
  hideLabel?: boolean;
  description?: ReactNode;
  error?: ReactNode;
  required?: boolean;
  readOnly?: boolean;
  placeholder?: string;
  language?: keyof typeof LANGUAGES;
  /** Liquid's variables and properties. Memoize it, and `extensions` too. */
  completion?: LiquidCompletionConfig;
  extensions?: Extension;
  numbered?: boolean;
  minHeight?: string;
  maxHeight?: string;
  /** Hands over the view, to insert at the cursor for instance. */
  onReady?: (view: EditorView) => void;
}

export default function CodeEditor(props: EditorProps) {
  const { value, label, language, completion, extensions, readOnly, numbered } = props;
  const { minHeight = "0", maxHeight = "480px", placeholder: hint } = props;
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const changed = useEffectEvent((next: string) => props.onChange?.(next));
  const ready = useEffectEvent((created: EditorView) => props.onReady?.(created));
  const firstValue = useRef(value);

  useEffect(() => {
    const created = new EditorView({
      parent: parent.current as HTMLElement,
      doc: firstValue.current,
      extensions: [
        EditorView.cspNonce.of(nonce),
        [minimalSetup, autocompletion(), EditorView.lineWrapping, look],
        syntaxHighlighting(highlighting),
        settings.of([]),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          const typed = !transactions.some((one) => one.annotation(fromOutside));
          if (docChanged && typed) changed(state.doc.toString());
        }),
      ],
    });
    view.current = created;
    ready(created);
    return () => created.destroy();
  }, []);

  useEffect(() => {
    const effects = settings.reconfigure([
      language ? LANGUAGES[language](completion) : [],
      numbered ? lineNumbers() : [],
      hint ? placeholder(hint) : [],
      extensions ?? [],
      EditorState.readOnly.of(Boolean(readOnly)),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.theme({ "&": { maxHeight }, ".cm-content, .cm-gutter": { minHeight } }),
    ]);
    view.current?.dispatch({ effects });
  }, [language, completion, extensions, readOnly, numbered, label, hint, minHeight, maxHeight]);

  useEffect(() => {
    const doc = view.current?.state.doc;
    if (!doc || doc.toString() === value) return;
    const changes = { from: 0, to: doc.length, insert: value };
    view.current?.dispatch({ changes, annotations: fromOutside.of(true) });
  }, [value]);

  return (
    <Input.Wrapper
      label={props.hideLabel ? undefined : label}
      labelElement="div"
      description={props.description}
      error={props.error}
      required={props.required}
    >
      <div ref={parent} className={classes.code} data-error={props.error ? true : undefined} />
    </Input.Wrapper>
  );
}
