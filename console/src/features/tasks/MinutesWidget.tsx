import { useState } from "react";
import { PeriodInput } from "@/features/workflows/widgets/PeriodInput";
import type { WidgetProps } from "@/kit";
import { asPeriod, MINUTES_IN } from "./minutes";

/** A number of minutes, typed in whichever unit suits it. */
export default function MinutesWidget({ input, value, onChange }: WidgetProps<number>) {
  const [unit, setUnit] = useState(() => (value ? asPeriod(value).unit : "hours"));
  return (
    <PeriodInput
      {...input}
      units={Object.keys(MINUTES_IN)}
      value={{ duration: value == null ? undefined : value / MINUTES_IN[unit], unit }}
      onChange={({ duration, unit: chosen = unit }) => {
        setUnit(chosen);
        onChange(duration == null ? undefined : duration * MINUTES_IN[chosen]);
      }}
    />
  );
}
