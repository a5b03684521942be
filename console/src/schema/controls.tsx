/** The control for a field whose widget no feature has registered, chosen by its type. */
import {
  JsonInput,
  MultiSelect,
  NumberInput,
  PasswordInput,
  Select,
  Switch,
  TagsInput,
  Textarea,
  TextInput,
} from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { humanize } from "@/i18n";
import { DateTimeInput } from "@/kit/dates";
import { KeyValueEditor } from "@/kit/KeyValueEditor";
import type { Values, WidgetProps } from "./types";

const choices = (values: unknown[]) =>
  values
    .map(String)
    .map((value) => ({ value, label: value === value.toUpperCase() ? value : humanize(value) }));

export function PlainControl(props: WidgetProps) {
  const { schema, input, value, onChange } = props;
  const { t } = useTranslation();
  const shown = value ?? schema.default;
  const placeholder = String(schema.default ?? schema.examples?.[0] ?? "");
  const widget = schema["x-widget"];

  if (schema.enum) {
    return (
      <Select
        {...input}
        data={choices(schema.enum)}
        value={shown == null ? null : String(shown)}
        onChange={(chosen) => onChange(schema.enum.find((one: unknown) => String(one) === chosen))}
        allowDeselect={false}
        clearable={schema.nullable}
        clearButtonProps={{ "aria-label": t("clear") }}
      />
    );
  }
  if (schema.type === "boolean") {
    const { withAsterisk: _, ...rest } = input;
    return (
      <Switch
        {...rest}
        checked={Boolean(shown)}
        onChange={({ target }) => onChange(target.checked)}
      />
    );
  }
  if (schema.type === "integer" || schema.type === "number") {
    return (
      <NumberInput
        {...input}
        placeholder={placeholder}
        allowDecimal={schema.type === "number"}
        value={(value ?? "") as number}
        onChange={(typed) =>
          onChange(Number.isNaN(Number.parseFloat(`${typed}`)) ? undefined : Number(typed))
        }
      />
    );
  }
  if (schema.type === "array" && schema.items?.enum) {
    return (
      <MultiSelect
        {...input}
        data={choices(schema.items.enum)}
        value={(shown ?? []) as string[]}
        onChange={onChange}
      />
    );
  }
  if (schema.type === "array" && schema.items?.type === "string") {
    return (
      <TagsInput {...input} splitChars={[]} value={(shown ?? []) as string[]} onChange={onChange} />
    );
  }
  if (schema.type === "object") {
    const each = schema.additionalProperties ?? Object.values(schema.patternProperties ?? {})[0];
    return (
      <KeyValueEditor
        {...input}
        textOnly={each?.type === "string"}
        value={value as Values}
        onChange={onChange}
      />
    );
  }
  if (schema.type !== "string") return <JsonControl {...props} />;
  if (schema.format === "date-time")
    return <DateTimeInput {...input} value={value as string} onChange={onChange} />;

  const text = {
    ...input,
    placeholder,
    value: (value ?? "") as string,
    onChange: (event: { target: { value: string } }) => onChange(event.target.value || undefined),
  };
  if (widget === "textarea" || widget?.startsWith("liquid")) {
    return <Textarea {...text} autosize minRows={widget === "textarea" ? 3 : 1} maxRows={14} />;
  }
  if (schema.format === "password") return <PasswordInput {...text} autoComplete="new-password" />;
  const type = ["date", "time", "color"].find((one) => one === (widget ?? schema.format));
  return <TextInput {...text} type={type} />;
}

function JsonControl({ input, value, onChange }: WidgetProps) {
  const { t } = useTranslation();
  const [text, setText] = useState(value == null ? "" : JSON.stringify(value, null, 2));
  function change(typed: string) {
    setText(typed);
    try {
      onChange(typed.trim() ? JSON.parse(typed) : undefined);
    } catch {
      // The input says that it is not JSON yet, and the server refuses or keeps the text.
      onChange(typed);
    }
  }
  return (
    <JsonInput
      {...input}
      autosize
      validationError={t("invalidJson")}
      value={text}
      onChange={change}
    />
  );
}
