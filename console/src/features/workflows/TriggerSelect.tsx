import { Select } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { serverText } from "@/kit";
import type { Definitions } from "./definitions";
import type { Json, Trigger } from "./model/document";

/** The fields of the document that choosing a trigger sets. */
export type Beginning = Json & { trigger: Trigger };

interface SelectProps {
  definitions: Definitions;
  type: string;
  onChange: (beginning: Beginning) => void;
  disabled?: boolean;
}

export function TriggerSelect({ definitions, type, onChange, disabled }: SelectProps) {
  const { t } = useTranslation("workflows");
  const { triggers, triggerPresets } = definitions;
  const labelOf = (name: unknown) => serverText(triggers[String(name)]?.label ?? "");
  const kinds = Object.keys(triggers).map((value) => ({ value, label: labelOf(value) }));
  const presets = triggerPresets.map(({ id, label, trigger }) => ({
    value: `preset:${id}`,
    label: `${labelOf(trigger.type)}: ${serverText(label)}`,
  }));
  function choose(value: string) {
    const preset = triggerPresets.find(({ id }) => value === `preset:${id}`);
    if (preset) onChange({ trigger: preset.trigger as Trigger, reentry: preset.reentry });
    else if (value !== type) onChange({ trigger: { type: value } });
  }
  return (
    <Select
      label={t("trigger.label")}
      description={serverText(triggers[type]?.description ?? "").replaceAll("`", "")}
      allowDeselect={false}
      maxDropdownHeight={440}
      data={[...kinds, { group: t("trigger.presets"), items: presets }]}
      value={type}
      disabled={disabled}
      onChange={(value) => value && choose(value)}
    />
  );
}
