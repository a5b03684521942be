import i18next from "i18next";
import { lazy } from "react";
import type { Looks } from "@/features/workflows/words/looks";
import { suspended } from "@/kit/states";

const joined = (...parts: unknown[]) => parts.filter(Boolean).join(" ");
const named = (events: unknown) =>
  (Array.isArray(events) ? events : [])
    .map((name) => i18next.t(`records:events.${name}`, { defaultValue: name }))
    .join(", ");

export default {
  "record.save": { summary: ({ object, id }) => joined(object, id) },
  "http.request": {
    summary: ({ method = "GET", connector, path }) => joined(method, connector, path),
  },
  "trigger:record": {
    summary: ({ object, events = ["insert", "update"] }) =>
      joined(object && `${object}:`, named(events)),
  },
  "trigger:rumbo.event": { summary: ({ events }) => named(events) },
  "trigger:webhook.inbound": { Preview: suspended(lazy(() => import("./InboundAddress"))) },
} satisfies Looks;
