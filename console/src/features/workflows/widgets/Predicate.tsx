import {
  ActionIcon,
  Autocomplete,
  Group,
  NativeSelect,
  TagsInput,
  TextInput,
  Tooltip,
} from "@mantine/core";
import { Braces } from "lucide-react";
import { useTranslation } from "react-i18next";
import { isObject, type Json } from "../model/document";
import { operatorInWords } from "../words/text";
import { Choice, PathPicker } from "./Choice";
import { useReferences, useVariables, useVocabulary, type Variable } from "./names";
import { PeriodInput } from "./PeriodInput";

// Types are guessed from a sample, so these come first and the other operators still follow.
const SUITED: Record<string, string[] | undefined> = {
  text: [
    "eq",
    "neq",
    "contains",
    "not_contains",
    "in",
    "not_in",
    "starts_with",
    "ends_with",
    "exists",
    "not_exists",
  ],
  number: ["eq", "neq", "gt", "gte", "lt", "lte", "exists", "not_exists"],
  boolean: ["eq", "exists", "not_exists"],
  date: ["within_last", "not_within_last", "older_than", "exists", "not_exists"],
  list: ["contains", "not_contains"],
};

interface PredicateProps {
  value: Json;
  onChange: (predicate: Json) => void;
  disabled?: boolean;
  fixedValues?: boolean;
}

function firstValue(operand: string | undefined, type: string | undefined) {
  if (operand === "period") return { duration: 7, unit: "days" };
  return operand === "scalar" && type === "boolean" ? true : undefined;
}

export function Predicate({ value: predicate, onChange, disabled, fixedValues }: PredicateProps) {
  const { t } = useTranslation("workflows");
  const variables = useVariables();
  const operands: Record<string, string> = useVocabulary()?.operators ?? {};
  const typeOf = (path = "") =>
    variables.find((one) => one.path === path)?.type ??
    (path.startsWith("subscriber.events") ? "date" : undefined);
  const {
    field = "",
    operator = "eq",
    value_from,
  } = predicate as Record<string, string | undefined>;
  const [type, operand] = [typeOf(field), operands[operator]];

  const names = [...new Set([...Object.keys(operands), operator])].filter(
    (one) => one !== "changed" || field.startsWith("record"),
  );
  const suited = SUITED[type ?? ""]?.filter((one) => names.includes(one)) ?? names;
  const others = names.filter((one) => !suited.includes(one));
  const options = (list: string[]) =>
    list.map((one) => ({ value: one, label: operatorInWords(one, field) }));

  function setField(path?: string) {
    if (field && typeOf(path) === type) return onChange({ ...predicate, field: path });
    const first = SUITED[typeOf(path) ?? ""]?.[0] ?? "eq";
    onChange({ field: path, operator: first, value: firstValue(operands[first], typeOf(path)) });
  }
  function setOperator(next: string) {
    const isPlain = (kind: string) => ["scalar", "ordered", "text"].includes(kind);
    const keeps = operands[next] === operand || (isPlain(operand) && isPlain(operands[next]));
    onChange(
      keeps
        ? { ...predicate, operator: next }
        : { field, operator: next, value: firstValue(operands[next], type) },
    );
  }

  const compares = value_from != null;
  return (
    <Group gap={6} flex={1} miw={0} align="flex-start">
      <PathPicker
        flex="2 1 240px"
        aria-label={t("filter.field")}
        disabled={disabled}
        value={field}
        onChange={setField}
      />
      {field && (
        <NativeSelect
          flex="1 1 130px"
          aria-label={t("filter.operator")}
          disabled={disabled}
          data={[
            ...options(suited),
            ...(others.length ? [{ group: t("filter.others"), items: options(others) }] : []),
          ]}
          value={operator}
          onChange={({ target }) => setOperator(target.value)}
        />
      )}
      {field && operand && operand !== "none" && (
        <Group gap={2} flex="2 1 170px" wrap="nowrap" miw={0}>
          {compares ? (
            <PathPicker
              flex={1}
              aria-label={t("value")}
              disabled={disabled}
              value={value_from}
              onChange={(path) => onChange({ field, operator, value_from: path })}
            />
          ) : (
            <Operand
              {...{ field, operand, type, disabled }}
              value={predicate.value}
              onChange={(value) => onChange({ field, operator, value })}
            />
          )}
          {operand !== "period" && !disabled && !fixedValues && (
            <Tooltip label={t("filter.compare")}>
              <ActionIcon
                aria-label={t("filter.compare")}
                aria-pressed={compares}
                variant={compares ? "light" : "subtle"}
                onClick={() => onChange({ field, operator, value_from: compares ? undefined : "" })}
              >
                <Braces size={14} />
              </ActionIcon>
            </Tooltip>
          )}
        </Group>
      )}
    </Group>
  );
}

interface OperandProps {
  field: string;
  operand: string;
  type?: Variable["type"];
  value: unknown;
  onChange: (value: unknown) => void;
  disabled?: boolean;
}

function Operand({ field, operand, type, value, onChange, disabled }: OperandProps) {
  const { t } = useTranslation("workflows");
  const tags = useVocabulary()?.tags;
  const segments = useReferences("segment", undefined, field === "subscriber.segments").options;
  const input = { flex: 1, miw: 0, "aria-label": t("value"), disabled };
  const text = value == null ? "" : String(value);
  // "007" and "1." stay text, which the server compares as numbers where that makes sense.
  const isNumeric = type === "number" || operand === "ordered";
  const read = (typed: string) =>
    isNumeric && String(Number(typed)) === typed && Number.isFinite(Number(typed))
      ? Number(typed)
      : typed || undefined;

  if (operand === "period") {
    return (
      <PeriodInput
        flex={1}
        hideLabel
        label={t("value")}
        disabled={disabled}
        value={isObject(value) ? value : {}}
        onChange={onChange}
      />
    );
  }
  if (operand === "list") {
    return (
      <TagsInput
        {...input}
        value={Array.isArray(value) ? value.map(String) : []}
        onChange={(all) => onChange(all.map(read))}
      />
    );
  }
  if (type === "boolean" && operand === "scalar") {
    const data = [
      { value: "true", label: t("yes") },
      { value: "false", label: t("no") },
    ];
    return (
      <NativeSelect
        {...input}
        data={data}
        value={text}
        onChange={({ target }) => onChange(target.value === "true")}
      />
    );
  }
  if (field === "subscriber.segments")
    return <Choice {...input} options={segments} value={text} onChange={onChange} />;
  if (field === "subscriber.tags")
    return (
      <Autocomplete
        {...input}
        data={tags}
        value={text}
        onChange={(tag) => onChange(tag || undefined)}
      />
    );
  const isDay = type === "date" && operand === "ordered" && text.length <= 10;
  return (
    <TextInput
      {...input}
      type={isDay ? "date" : "text"}
      placeholder={t("value")}
      value={text}
      onChange={({ target }) => onChange(read(target.value))}
    />
  );
}
