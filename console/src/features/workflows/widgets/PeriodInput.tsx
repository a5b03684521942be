import { Group, Input, type InputWrapperProps, NativeSelect, NumberInput } from "@mantine/core";
import { useTranslation } from "react-i18next";

export interface Period {
  duration?: number;
  unit?: string;
}

interface PeriodProps extends Omit<InputWrapperProps, "onChange" | "label"> {
  value: Period;
  onChange: (period: Period) => void;
  label: string;
  hideLabel?: boolean;
  units?: string[];
  placeholder?: number;
  disabled?: boolean;
}

const UNITS = ["seconds", "minutes", "hours", "days", "weeks"];

export function PeriodInput({
  value,
  onChange,
  label,
  hideLabel,
  units = UNITS,
  placeholder,
  disabled,
  ...wrapper
}: PeriodProps) {
  const { t } = useTranslation("workflows");
  const { duration, unit = "days" } = value;
  return (
    <Input.Wrapper label={hideLabel ? undefined : label} labelElement="div" {...wrapper}>
      <Group gap={6} wrap="nowrap">
        <NumberInput
          flex={2}
          aria-label={label}
          placeholder={placeholder?.toString()}
          allowNegative={false}
          disabled={disabled}
          value={duration ?? ""}
          onChange={(typed) =>
            onChange({
              duration: Number.isNaN(Number.parseFloat(`${typed}`)) ? undefined : Number(typed),
              unit,
            })
          }
        />
        <NativeSelect
          flex={3}
          aria-label={t("pickers.unit")}
          disabled={disabled}
          data={units.map((one) => ({ value: one, label: t(`units.${one}`) }))}
          value={unit}
          onChange={({ target }) => onChange({ duration, unit: target.value })}
        />
      </Group>
    </Input.Wrapper>
  );
}
