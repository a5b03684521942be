import { lazy } from "react";
import { formatDate, humanize } from "@/kit";
import type { Json } from "./model/document";
import type { Looks } from "./words/looks";
import { liquidInWords, listInWords, say } from "./words/text";

const tags = (key: string, names: unknown) =>
  Array.isArray(names) && names.length ? [say(key, { names: listInWords(names) })] : [];

const counted = (key: string, field: string) => (config: Json) =>
  say(key, { count: Array.isArray(config[field]) ? config[field].length : 0 });

/** Of several fields that rule each other out, all but the one that is filled in. */
const oneOf =
  (...names: string[]) =>
  (config: Json) =>
    names.some((name) => config[name]) ? names : [];

function untilInWords({ time, weekday, day_of_month, date }: Json) {
  if (!time) return "";
  if (weekday) return say("summaries.onDay", { time, day: humanize(String(weekday)) });
  if (day_of_month) return say("summaries.onDayOfMonth", { time, day: day_of_month });
  const day = Date.parse(String(date));
  return say(day ? "summaries.onDay" : "summaries.atTime", {
    time,
    day: day && formatDate(day, "date", "UTC"),
  });
}

export default {
  "comms.send_email": {
    summary: ({ template, subject }) =>
      template
        ? say("summaries.template", { name: template })
        : liquidInWords(String(subject ?? "")),
    advanced: ["text", "to"],
    unused: ({ template }) => (template ? ["subject", "html", "text"] : []),
  },
  "flow.goto_step": { advanced: ["skip_trigger"] },
  "flow.split": { summary: counted("summaries.branches", "branches") },
  "flow.switch": { summary: counted("summaries.cases", "cases") },
  "flow.wait_for_event": { onward: () => say("ways.happened"), advanced: ["since"] },
  "flow.wait_until": { summary: untilInWords, unused: oneOf("weekday", "day_of_month", "date") },
  "subscriber.tag": {
    summary: ({ add, remove }) =>
      [...tags("summaries.add", add), ...tags("summaries.remove", remove)].join(" · "),
  },
  settings: { advanced: ["max_visits"] },
  "trigger:scheduled": {
    unused: oneOf("cron", "at"),
    Preview: lazy(() => import("./editor/NextStarts")),
  },
} satisfies Looks;
