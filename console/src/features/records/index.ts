import { Database, Webhook } from "lucide-react";
import type { Feature } from "@/app/registry";

const permission = "records:read";
const rules = { permission: "rules:read" };

export default {
  routes: [
    { path: "/objects", page: () => import("./Objects"), permission },
    { path: "/objects/$object", page: () => import("./ObjectPage"), permission },
    { path: "/objects/$object/$id", page: () => import("./RecordPage"), permission },
    { path: "/webhooks", page: () => import("./Webhooks"), ...rules },
    { path: "/new-webhook", page: () => import("./SubscriptionPage"), permission: "rules:write" },
    { path: "/webhooks/$key", page: () => import("./SubscriptionPage"), ...rules },
  ],
  nav: [
    {
      to: "/objects",
      label: "records:title",
      icon: Database,
      group: "data",
      order: 10,
      permission,
    },
    {
      to: "/webhooks",
      label: "records:webhooks.title",
      icon: Webhook,
      group: "data",
      order: 30,
      ...rules,
    },
  ],
  slots: [
    {
      slot: "object.tabs",
      id: "webhooks",
      label: "records:webhooks.title",
      order: 60,
      component: () => import("./SubscriptionTable"),
      ...rules,
    },
  ],
  widgets: { object: () => import("./ObjectWidget") },
} satisfies Feature;
