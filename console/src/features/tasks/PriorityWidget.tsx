import { Select } from "@mantine/core";
import { useTranslation } from "react-i18next";
import type { WidgetProps } from "@/kit";

const NAMES = ["normal", "high", "urgent"];

export default function PriorityWidget({ input, value, onChange }: WidgetProps<number | string>) {
  const { t } = useTranslation("tasks");
  return (
    <Select
      {...input}
      description={undefined}
      allowDeselect={false}
      data={NAMES.map((name, level) => ({ value: name, label: t(`priorities.${level}`) }))}
      value={typeof value === "string" ? value : NAMES[value ?? 0]}
      onChange={(name) => onChange(NAMES.indexOf(name ?? "normal"))}
    />
  );
}
