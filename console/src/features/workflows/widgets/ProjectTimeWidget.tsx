import { TextInput } from "@mantine/core";
import { useSession, type WidgetProps } from "@/kit";

const HAS_OFFSET = /(Z|[+-]\d\d:\d\d)$/i;

/** A date and time on the project's clocks, wherever the browser is. It is saved with no offset. */
export function ProjectTimeWidget({ input, value, onChange }: WidgetProps<string>) {
  const timeZone = useSession().project.timezone ?? "UTC";
  const given = String(value ?? "");
  // Swedish writes dates as ISO 8601 does.
  const local = HAS_OFFSET.test(given) ? new Date(given).toLocaleString("sv", { timeZone }) : given;
  return (
    <TextInput
      {...input}
      type="datetime-local"
      max="2199-12-31T23:59"
      description={timeZone.replaceAll("_", " ")}
      value={local.replace(" ", "T").slice(0, 16)}
      onChange={({ target }) => onChange(target.value || undefined)}
    />
  );
}
