import { Select } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { serverText } from "@/kit";
import type { Definitions } from "./definitions";
import type { Json, Trigger } from "./model/document";

/** The fields of the document that choosing a trigger sets. */
export type Beginning = Json & { trigger: Trigger };

interface SelectProps {
  definitions: Definitions;
  /** A trigger's type, or the id of one of its presets. */
  value: string;
  onChange: (beginning: Beginning, value: string) => void;
  disabled?: boolean;
}

export function TriggerSelect({ definitions, value, onChange, disabled }: SelectProps) {
  const { t } = useTranslation("workflows");
  const kinds = Object.values(definitions.triggers).flatMap((one) =>
    one ? { value: one.type, label: serverText(one.label) } : [],
  );
  const description = definitions.triggers[value]?.description;
  return (
    <Select
      label={t("trigger.label")}
      description={description && serverText(description).replaceAll("`", "")}
      allowDeselect={false}
      maxDropdownHeight={360}
      data={kinds}
      {...{ value, disabled }}
      onChange={(type) => type && onChange({ trigger: { type } }, type)}
    />
  );
}
