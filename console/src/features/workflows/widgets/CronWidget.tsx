import { Group, Input, NativeSelect, TextInput } from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import type { WidgetProps } from "@/kit";
import { FREQUENCIES, readCron, type Schedule, weekdayName, writeCron } from "../words/schedule";

const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

export function CronWidget({
  input: { disabled, description, ...input },
  value,
  onChange,
}: WidgetProps<string>) {
  const { t } = useTranslation("workflows");
  const [typing, setTyping] = useState(false);
  const schedule = readCron(String(value ?? ""));
  const every = typing ? "custom" : value ? schedule.every : "";
  const set = (part: Partial<Schedule>) => onChange(writeCron({ ...schedule, ...part }));
  const days =
    every === "weekly"
      ? upTo(7).map((day) => ({ value: String(day % 7), label: weekdayName(day) }))
      : upTo(31).map(String);
  return (
    <Input.Wrapper
      {...input}
      label={t("cron.label")}
      labelElement="div"
      description={every === "custom" && description}
    >
      <Group gap={6} wrap="nowrap" grow>
        <NativeSelect
          aria-label={t("cron.label")}
          disabled={disabled}
          data={[
            { value: "", label: t("cron.never") },
            ...FREQUENCIES.map((one) => ({ value: one, label: t(`cron.${one}`) })),
          ]}
          value={every}
          onChange={({ target }) => {
            setTyping(target.value === "custom");
            if (!target.value) onChange(undefined);
            else if (target.value !== "custom")
              set({ every: target.value as Schedule["every"], day: 1 });
          }}
        />
        {(every === "weekly" || every === "monthly") && (
          <NativeSelect
            aria-label={t("cron.day")}
            disabled={disabled}
            data={days}
            value={schedule.day}
            onChange={({ target }) => set({ day: Number(target.value) })}
          />
        )}
        {every === "custom" && (
          <TextInput
            aria-label={t("cron.custom")}
            disabled={disabled}
            placeholder="0 8 * * 1-5"
            value={value ?? ""}
            onChange={({ target }) => onChange(target.value || undefined)}
          />
        )}
        {!["", "custom", "hourly"].includes(every) && (
          <TextInput
            type="time"
            aria-label={t("cron.time")}
            disabled={disabled}
            value={schedule.time}
            onChange={({ target }) => target.value && set({ time: target.value })}
          />
        )}
      </Group>
    </Input.Wrapper>
  );
}
