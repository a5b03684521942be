/** The common kinds of cron expression, as a form shows them. The server works out their times. */

import i18next from "i18next";
import { say } from "./text";

export const FREQUENCIES = ["hourly", "daily", "weekdays", "weekly", "monthly", "custom"] as const;

export interface Schedule {
  every: (typeof FREQUENCIES)[number];
  time: string;
  /** Of the week, from Sunday as 0, or of the month. */
  day: number;
}

export function readCron(cron: string): Schedule {
  const [, minute, hour, days] = /^(\d\d?) (\d\d?|\*) (\S+ \* \S+)$/.exec(cron.trim()) ?? [];
  const time = `${(hour === "*" ? "0" : (hour ?? "9")).padStart(2, "0")}:${(minute ?? "0").padStart(2, "0")}`;
  const day = Number(/\d+/.exec(days ?? "")?.[0] ?? 1);
  const found = FREQUENCIES.find(
    (every) => days && writeCron({ every, time, day }) === cron.trim(),
  );
  return { every: found ?? "custom", time, day };
}

export function writeCron({ every, time, day }: Schedule): string {
  const [hour, minute] = time.split(":").map(Number);
  if (every === "hourly") return `${minute} * * * *`;
  const days = { weekdays: "* * 1-5", weekly: `* * ${day % 7}`, monthly: `${day || 1} * *` }[
    every as string
  ];
  return `${minute} ${hour} ${days ?? "* * *"}`;
}

// The first of January 2023 was a Sunday.
export const weekdayName = (day: number) =>
  new Date(2023, 0, 1 + day).toLocaleDateString(i18next.language, { weekday: "long" });

export function cronInWords(cron: string) {
  const { every, time, day } = readCron(cron);
  return say(`cron.says.${every}`, {
    cron,
    time,
    day,
    weekday: weekdayName(day),
    minute: time.slice(3),
  });
}
