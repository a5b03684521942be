import { lazy } from "react";
import { formatDate, humanize } from "@/kit";
import type { Card, Json } from "./model/document";
import type { Look, Looks } from "./words/looks";
import { filterInWords, liquidInWords, listInWords, say, valueInWords } from "./words/text";

const listOf = (value: unknown) => (Array.isArray(value) ? value : []);
const texts = (...parts: unknown[]) =>
  parts
    .map((part) => liquidInWords(valueInWords(part)))
    .filter(Boolean)
    .join(" · ");
const named = (key: string, names: unknown) =>
  listOf(names).length ? say(key, { names: listInWords(listOf(names)) }) : "";
const counted = (key: string, field: string) => (config: Json) =>
  say(key, { count: listOf(config[field]).length });

/** Fields that rule each other out: once one is filled in, the others go. */
const oneOf =
  (...names: string[]) =>
  (config: Json) =>
    names.some((name) => config[name]) ? names : [];

const chat: Look = { onward: () => say("ways.replied"), summary: ({ body }) => texts(body) };

function untilInWords({ time, weekday, day_of_month, date }: Json) {
  if (!time) return "";
  if (weekday) return say("summaries.onDay", { time, day: humanize(String(weekday)) });
  if (day_of_month) return say("summaries.onDayOfMonth", { time, day: day_of_month });
  const day = date ? Date.parse(String(date)) : 0;
  if (day) return say("summaries.onDay", { time, day: formatDate(day, "date", "UTC") });
  return say("summaries.atTime", { time });
}

function branchPerButton(previous: Card | undefined): Json {
  const matches = listOf(previous?.config.buttons).map((button) => ({
    conditions: [{ field: "reply.button_id", operator: "eq", value: button?.id }],
  }));
  return { matches: matches.length ? matches : [{}] };
}

export default {
  "comms.send_email": {
    summary: ({ template, subject }) =>
      template ? say("summaries.template", { name: template }) : texts(subject),
    advanced: ["text", "to"],
    unused: ({ template, subject, html }) =>
      template ? ["subject", "html", "text"] : subject && html ? ["template"] : [],
    Preview: lazy(() => import("./editor/EmailPreview")),
  },
  "comms.send_interactive": { ...chat, advanced: ["header", "footer"] },
  "comms.send_message": chat,
  "comms.send_push": { advanced: ["image", "data"] },
  "comms.send_template": { ...chat, summary: ({ template_name }) => texts(template_name) },
  "crm.assign_seller": {
    summary: ({ mode, employee_ids }) =>
      mode === "round_robin"
        ? say("summaries.inTurn", { count: listOf(employee_ids).length })
        : say("summaries.oneSeller"),
    unused: ({ mode }) => [mode === "round_robin" ? "employee_id" : "employee_ids"],
  },
  "flow.condition": {
    summary: ({ conditions }) => filterInWords(conditions) || say("summaries.alwaysYes"),
  },
  "flow.evaluate_reply": { summary: counted("summaries.cases", "matches"), begin: branchPerButton },
  "flow.goto_step": { advanced: ["skip_trigger"] },
  "flow.split": { summary: counted("summaries.branches", "branches") },
  "flow.switch": { summary: counted("summaries.cases", "cases"), begin: () => ({ cases: [{}] }) },
  "flow.wait_for_event": { onward: () => say("ways.happened"), advanced: ["since"] },
  "flow.wait_for_reply": { onward: chat.onward },
  "flow.wait_until": { summary: untilInWords, unused: oneOf("weekday", "day_of_month", "date") },
  "http.request": {
    summary: ({ method = "GET", connector, path }) => `${method} ${texts(path ?? connector)}`,
    unused: ({ method = "GET" }) => (method === "GET" ? ["body"] : []),
  },
  "notification.send_internal": {
    summary: ({ title }) => texts(title),
    advanced: ["event_type"],
    unused: ({ recipient_mode: mode }) => [
      mode === "context" ? "recipient_employee_ids" : "recipient_field",
    ],
  },
  "subscriber.tag": {
    summary: ({ add, remove }) =>
      texts(named("summaries.add", add), named("summaries.remove", remove)),
  },
  "task.create": {
    summary: ({ title, assigned_role, assigned_member }) =>
      texts(title, assigned_member ?? assigned_role),
    onward: () => say("ways.decided"),
    advanced: [
      ...["urgent_if", "due_at", "object", "record_id", "on_resolve_workflow", "correlation_id"],
      ...["callback_connector", "callback_url", "on_cancelled_step", "escalate_after_minutes"],
      ...["escalate_to_role", "escalate_to_member"],
    ],
  },
  "webhook.send": { unused: ({ payload }) => (payload === "template" ? [] : ["template"]) },
  "zauru.read_invoices": {
    advanced: ["limit", "connector"],
    unused: ({ date_mode: mode }) => [
      ...(mode === "range" ? [] : ["date_from", "date_to"]),
      ...(mode === "range" || mode === "any" ? ["days_ago"] : []),
    ],
  },
  settings: { advanced: ["max_visits"] },
  "trigger:scheduled": {
    unused: oneOf("cron", "at"),
    Preview: lazy(() => import("./editor/NextStarts")),
  },
} satisfies Looks;
