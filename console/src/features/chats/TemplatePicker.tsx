import { Select, Stack, TextInput } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { serverText, type WidgetProps } from "@/kit";
import { Bubble } from "./Bubble";
import { type Component, componentsFor, keyOf, useTemplates, wordingOf } from "./templates";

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
    const template = templates.find((one) => keyOf(one.name, one.language) === key);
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
      ? t("notApproved", { name: keyOf(value, form.value.language_code) })
      : undefined;
  return (
    <Stack gap="xs">
      <Select
        {...input}
        error={unknown ?? input.error}
        searchable
        allowDeselect={false}
        data={[...new Set(templates.map((one) => keyOf(one.name, one.language)))]}
        value={chosen ? keyOf(chosen.name, chosen.language) : null}
        onChange={choose}
      />
      {chosen && <Bubble message={wordingOf(chosen, [])} />}
    </Stack>
  );
}
