/** The controls that schema forms use, each adapted to `WidgetProps`. */

import { MultiSelect, TagsInput } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { KeyValueEditor, serverText, type WidgetProps } from "@/kit";
import { type Json, valueAt, withValue } from "../model/document";
import { unitField } from "../words/cards";
import { type Audience, AudiencePicker } from "./AudiencePicker";
import { asOption, Choice, PathPicker } from "./Choice";
import { FilterBuilder } from "./FilterBuilder";
import { LiquidInput } from "./LiquidInput";
import { useReferences, useVocabulary } from "./names";
import { type Period, PeriodInput } from "./PeriodInput";

export { CronWidget } from "./CronWidget";
export { ProjectTimeWidget } from "./ProjectTimeWidget";
export { ReplyWidget } from "./ReplyWidget";
export { StepWidget } from "./StepWidget";

const listOf = (value: unknown) => (Array.isArray(value) ? value.map(String) : []);

export function FilterWidget({
  input: { error: _, ...input },
  value,
  onChange,
  path,
  form,
}: WidgetProps<unknown[]>) {
  return <FilterBuilder {...input} {...{ value, onChange, path }} faults={form.faults} />;
}

export function AudienceWidget({ input, value, onChange, schema }: WidgetProps<Audience>) {
  return <AudiencePicker {...input} {...{ value, onChange }} optional={schema.nullable} />;
}

export function PathWidget({ input, value, onChange, schema }: WidgetProps<string>) {
  return (
    <PathPicker
      {...input}
      value={value ?? schema.default}
      onChange={onChange}
      clearable={!input.withAsterisk}
    />
  );
}

export function LiquidWidget({ input, value, onChange, schema, path }: WidgetProps<string>) {
  const kind = (schema["x-widget"]?.split("-")[1] ?? "text") as "text" | "html" | "json" | "url";
  const isLong =
    kind === "html" || kind === "json" || /(^|\.)(body|text|message|description)$/.test(path);
  return (
    <LiquidInput
      {...input}
      kind={kind}
      required={input.withAsterisk}
      readOnly={input.disabled}
      minHeight={isLong ? "104px" : undefined}
      maxHeight="320px"
      placeholder={typeof schema.default === "string" ? schema.default : undefined}
      value={String(value ?? "")}
      onChange={(text) => onChange(text || undefined)}
    />
  );
}

export function FieldsWidget({ input, value, onChange }: WidgetProps<Json>) {
  return (
    <KeyValueEditor
      {...input}
      {...{ value, onChange }}
      renderText={(text, setText, label) => (
        <LiquidInput
          hideLabel
          label={label}
          readOnly={input.disabled}
          value={text}
          onChange={setText}
        />
      )}
    />
  );
}

/** A tag or an event: one that the project has seen, or a new one. */
export function NameWidget({ input, value, onChange, schema }: WidgetProps) {
  const { t } = useTranslation("workflows");
  const seen = useVocabulary()?.[schema["x-widget"] === "tags" ? "tags" : "events"] ?? [];
  const shared = { ...input, placeholder: t("pickers.chooseOrType"), onChange };
  if (schema.type === "array")
    return <TagsInput {...shared} data={seen} splitChars={[]} value={listOf(value)} />;
  return (
    <Choice
      {...shared}
      options={seen.map(asOption)}
      invent={(name) => [asOption(name)]}
      clearable={schema.nullable}
      value={value as string}
    />
  );
}

/** A connector, member, role, segment, template or workflow of the project, or several. */
export function ReferenceWidget({ input, value, onChange, schema, form }: WidgetProps) {
  const { t } = useTranslation("workflows");
  const kind = schema["x-widget"];
  const { options, error } = useReferences(kind, schema["x-channel"] ?? form.schema["x-channel"]);
  const stored = (key: string) => ((schema.items ?? schema).type === "integer" ? Number(key) : key);
  const shared = {
    ...input,
    placeholder: t("pickers.choose"),
    error: input.error ?? (error && serverText(error.message)),
  };
  if (schema.type === "array") {
    const gone = listOf(value).filter((key) => !options.some((one) => one.value === key));
    return (
      <MultiSelect
        {...shared}
        searchable
        data={[...options, ...gone.map(asOption)]}
        value={listOf(value)}
        onChange={(keys) => onChange(keys.map(stored))}
      />
    );
  }
  return (
    <Choice
      {...shared}
      options={options}
      clearable={!input.withAsterisk}
      value={value == null ? null : String(value)}
      onChange={(key) => onChange(key && stored(key))}
    />
  );
}

/** A period of its own, or a `…duration` field with the `…unit` beside it. */
export function DurationWidget({ input, value, onChange, schema, path, form }: WidgetProps) {
  const own = (schema.properties ? (value ?? schema.default ?? {}) : undefined) as
    | Period
    | undefined;
  if (own)
    return (
      <PeriodInput
        {...input}
        value={own}
        onChange={(period) => onChange(period.duration === undefined ? undefined : period)}
      />
    );

  const parts = path.slice(form.prefix ? form.prefix.length + 1 : 0).split(".");
  const here = parts.map((part) => (/^\d+$/.test(part) ? Number(part) : part));
  const beside = here.with(-1, unitField(parts.at(-1) as string));
  const unit = (valueAt(form.value, beside) ?? schema["x-unit"].default) as string | undefined;
  return (
    <PeriodInput
      {...input}
      units={schema["x-unit"].enum}
      placeholder={schema.default}
      value={{ duration: value as number | undefined, unit }}
      onChange={(period) =>
        form.onChange(withValue(withValue(form.value, here, period.duration), beside, period.unit))
      }
    />
  );
}
