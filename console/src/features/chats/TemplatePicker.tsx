import { Select, Stack, TextInput } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { serverText, type WidgetProps } from "@/kit";
import { Bubble } from "./Bubble";
import { type Component, componentsFor, useTemplates } from "./templates";

const keyOf = ({ name, language }: { name: unknown; language: unknown }) => `${name} (${language})`;

/** Choosing a template also sets its language and lays out its variables. */
export default function TemplatePicker({ input, value, onChange, form }: WidgetProps<string>) {
  const { t } = useTranslation("chats");
  const { templates, chosen, error } = useTemplates(form);
  if (!templates.length) {
    return (
      <TextInput
        {...input}
        description={error ? serverText(error.message) : t("typeTemplate")}
        value={value ?? ""}
        onChange={({ target }) => onChange(target.value)}
      />
    );
  }

  function choose(key: string | null) {
    const template = templates.find((one) => keyOf(one) === key);
    if (!template) return;
    const components = componentsFor(template, form.value.components as Component[]);
    form.onChange({
      ...form.value,
      template_name: template.name,
      language_code: template.language,
      components,
    });
  }

  const unknown =
    value && !chosen
      ? t("notApproved", { name: keyOf({ name: value, language: form.value.language_code }) })
      : undefined;
  return (
    <Stack gap="xs">
      <Select
        {...input}
        error={unknown ?? input.error}
        searchable
        allowDeselect={false}
        data={[...new Set(templates.map(keyOf))]}
        value={chosen ? keyOf(chosen) : null}
        onChange={choose}
      />
      {chosen && (
        <Bubble
          message={{
            text: chosen.text,
            buttons: chosen.buttons.map((title) => ({ id: title, title })),
          }}
        />
      )}
    </Stack>
  );
}
