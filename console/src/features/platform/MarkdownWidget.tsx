import { Textarea } from "@mantine/core";
import type { WidgetProps } from "@/kit";

export default function MarkdownWidget({ value, onChange, input }: WidgetProps<string>) {
  return (
    <Textarea
      {...input}
      rows={16}
      resize="vertical"
      value={value ?? ""}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  );
}
