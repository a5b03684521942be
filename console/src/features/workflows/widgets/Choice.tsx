import { type ComboboxParsedItem, Select, type SelectProps } from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { groupInWords, pathInWords, splitPath } from "../words/text";
import { type Option, useVariables, type Variable } from "./names";

export type Grouped = Option & { group?: string };

export interface ChoiceProps extends Omit<SelectProps, "data" | "value" | "onChange"> {
  value: string | null | undefined;
  onChange: (value: string | undefined) => void;
  options: Grouped[];
  /** Options made from what is being typed, for names that the project has not seen yet. */
  invent?: (typed: string) => Grouped[];
  /** Names a value that is not among the options. */
  nameOf?: (value: string) => string;
}

export const asOption = (value: string): Option => ({ value, label: value });

function grouped(options: Grouped[]): ComboboxParsedItem[] {
  return [...Map.groupBy(options, (option) => option.group)].flatMap(([group, members]) => {
    const items = members.map(({ value, label }) => ({ value, label }));
    return (group ? [{ group, items }] : items) as ComboboxParsedItem[];
  });
}

/** A searchable select that never loses a value just because it is no longer on offer. */
export function Choice({
  value,
  onChange,
  options,
  invent,
  nameOf = String,
  ...select
}: ChoiceProps) {
  const { t } = useTranslation("workflows");
  const [typed, setTyped] = useState("");
  const all = new Map(options.map((option) => [option.value, option]));
  if (value && !all.has(value)) all.set(value, { value, label: nameOf(value) });
  const wanted = typed === all.get(value ?? "")?.label ? "" : typed.trim();
  const matches = (option: Grouped) =>
    `${option.label} ${option.value}`.toLowerCase().includes(wanted.toLowerCase());
  const shown = new Set([...all.values()].filter(matches).map((option) => option.value));
  for (const option of wanted && invent ? invent(wanted) : []) {
    if (!all.has(option.value)) all.set(option.value, { ...option, group: t("pickers.new") });
    shown.add(option.value);
  }
  return (
    <Select
      searchable
      allowDeselect={false}
      selectFirstOptionOnChange
      maxDropdownHeight={300}
      nothingFoundMessage={t(wanted ? "noMatches" : invent ? "pickers.typeName" : "empty")}
      clearButtonProps={{ "aria-label": t("clear") }}
      onFocus={({ currentTarget }) => currentTarget.select()}
      {...select}
      data={grouped([...all.values()])}
      filter={() => grouped([...all.values()].filter((option) => shown.has(option.value)))}
      value={value || null}
      onChange={(chosen) => onChange(chosen ?? undefined)}
      onSearchChange={setTyped}
    />
  );
}

const GROUP_ORDER = [
  "subscriber",
  "subscriber.attributes",
  "subscriber.events",
  "reply",
  "trigger.data",
  "record",
];

export function variableOptions(variables: Variable[]): Grouped[] {
  const rank = ({ path }: Variable) => {
    const [group] = splitPath(path);
    return (
      GROUP_ORDER.indexOf(group) + 1 ||
      GROUP_ORDER.length + (/^(workflow|trigger)/.test(group) ? 2 : 1)
    );
  };
  return variables
    .filter((one) => one.type !== "object")
    .sort((a, b) => rank(a) - rank(b))
    .map(({ path }) => ({
      value: path,
      label: pathInWords(path),
      group: groupInWords(splitPath(path)[0]),
    }));
}

/** A name that nothing has used yet could lie below any part that has no fixed shape. */
export function inventPaths(variables: Variable[], typed: string): Grouped[] {
  const ending = /^[\w.]+$/.test(typed) ? `.${typed}` : `["${typed}"]`;
  const isWhole = variables.some(({ path }) => typed.startsWith(`${path.split(".")[0]}.`));
  if (isWhole) return [asOption(typed)];
  return variables
    .filter(({ path, type }) => type === "object" && !/^(workflow|trigger\.actor)/.test(path))
    .map(({ path }) => ({
      value: path + ending,
      label: `${groupInWords(splitPath(path + ending)[0])}: ${typed}`,
    }));
}

export function PathPicker(props: Omit<ChoiceProps, "options">) {
  const { t } = useTranslation("workflows");
  const variables = useVariables();
  return (
    <Choice
      placeholder={t("pickers.field")}
      options={variableOptions(variables)}
      invent={(typed) => inventPaths(variables, typed)}
      nameOf={pathInWords}
      {...props}
    />
  );
}
