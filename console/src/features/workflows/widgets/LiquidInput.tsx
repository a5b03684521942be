import type { CompletionContext } from "@codemirror/autocomplete";
import { EditorState, Prec } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { ActionIcon, Box, Popover, Tooltip } from "@mantine/core";
import { Braces } from "lucide-react";
import { type ComponentProps, useMemo, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import CodeEditor from "@/kit/CodeEditor";
import { PathPicker } from "./Choice";
import { useVariables, type Variable, Variables } from "./names";

type LiquidProps = Omit<
  ComponentProps<typeof CodeEditor>,
  "language" | "extensions" | "onReady"
> & {
  kind?: "text" | "html" | "json" | "url";
  /** The variables to offer, in place of those of the surrounding workflow. */
  variables?: Variable[];
};

const prose = Prec.highest(
  EditorView.theme({ ".cm-scroller": { fontFamily: "inherit", fontSize: "inherit" } }),
);
const roomForPicker = Prec.highest(EditorView.theme({ ".cm-line": { paddingRight: "36px" } }));

function completing(variables: Variable[]) {
  const options = variables.map(({ path }) => ({ label: path, type: "variable", boost: 50 }));
  const autocomplete = (context: CompletionContext) => {
    const word = context.matchBefore(/[\w.]*/);
    return word && context.matchBefore(/(\{\{-?|\{%-?\s*\w+\s[^%|]*)\s*[\w.]*/)
      ? { from: word.from, options, validFor: /^[\w.]*$/ }
      : null;
  };
  return EditorState.languageData.of(() => [{ autocomplete }]);
}

/** Liquid with completion, and a picker that inserts a variable at the cursor. */
export function LiquidInput({ kind = "text", variables: given, ...editor }: LiquidProps) {
  const { t } = useTranslation("workflows");
  const inherited = useVariables();
  const variables = given ?? inherited;
  const view = useRef<EditorView>(null);
  const [picking, setPicking] = useState(false);
  const extensions = useMemo(
    () => [completing(variables), roomForPicker, kind === "text" ? prose : []],
    [variables, kind],
  );

  function insert(path: string | undefined) {
    setPicking(false);
    if (!view.current || !path) return;
    // Printing a missing value fails the message, so one that may be missing comes with a default.
    const optional = variables.find((one) => one.path === path)?.optional ?? true;
    view.current.dispatch(
      view.current.state.replaceSelection(`{{ ${path}${optional ? " | default: ''" : ""} }}`),
    );
    view.current.focus();
  }

  const name = t("liquid.insertIn", { name: editor.label });
  return (
    <Box pos="relative">
      <CodeEditor
        {...editor}
        language={kind === "html" ? "liquid-html" : "liquid"}
        extensions={extensions}
        onReady={(created) => {
          view.current = created;
        }}
      />
      {!editor.readOnly && (
        <Popover
          opened={picking}
          onChange={setPicking}
          position="bottom-end"
          width={300}
          shadow="md"
          trapFocus
        >
          <Popover.Target>
            <Tooltip label={t("liquid.insert")} disabled={picking}>
              <ActionIcon
                pos="absolute"
                right={4}
                top={editor.hideLabel ? 4 : 30}
                aria-label={name}
                onClick={() => setPicking(!picking)}
              >
                <Braces size={15} />
              </ActionIcon>
            </Tooltip>
          </Popover.Target>
          <Popover.Dropdown p={6}>
            <Variables value={variables}>
              <PathPicker
                aria-label={t("liquid.insert")}
                dropdownOpened
                comboboxProps={{ withinPortal: false, shadow: "md" }}
                value={null}
                onChange={insert}
              />
            </Variables>
          </Popover.Dropdown>
        </Popover>
      )}
    </Box>
  );
}
