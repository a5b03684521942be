import { Autocomplete } from "@mantine/core";
import type { WidgetProps } from "@/kit";

const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];

export default function TimezoneWidget({
  input,
  value,
  onChange,
}: Pick<WidgetProps<string>, "value" | "onChange"> & { input: object }) {
  return (
    <Autocomplete
      {...input}
      data={ZONES}
      limit={20}
      value={value ?? ""}
      onChange={(zone) => onChange(zone || null)}
    />
  );
}
