import { Gavel, ListChecks } from "lucide-react";
import type { Feature } from "@/app/registry";
import { useMyCount } from "./counts";

const permission = "tasks:read";
const rules = { permission: "rules:read" };

export default {
  routes: [
    { path: "/tasks", page: () => import("./Inbox"), permission },
    { path: "/tasks/$id", page: () => import("./TaskPage"), permission },
    { path: "/rules", page: () => import("./Rules"), ...rules },
    { path: "/new-rule", page: () => import("./RulePage"), permission: "rules:write" },
    { path: "/rules/$key", page: () => import("./RulePage"), ...rules },
  ],
  nav: [
    {
      to: "/tasks",
      label: "tasks:title",
      icon: ListChecks,
      group: "operations",
      order: 20,
      permission,
      useCount: useMyCount,
    },
    { to: "/rules", label: "tasks:rules.title", icon: Gavel, group: "data", order: 20, ...rules },
  ],
  slots: [
    { slot: "subscriber.cards", component: () => import("./PendingCard"), order: 0, permission },
    { slot: "record.cards", component: () => import("./PendingCard"), permission },
    { slot: "record.cards", component: () => import("./PastDecisions"), order: 90, permission },
    { slot: "run.page", component: () => import("./PendingCard"), order: 0, permission },
    { slot: "home.attention", component: () => import("./Attention"), permission },
    {
      slot: "object.tabs",
      id: "rules",
      label: "tasks:rules.title",
      component: () => import("./RuleTable"),
      ...rules,
    },
  ],
  widgets: {
    priority: () => import("./PriorityWidget"),
    "task-options": () => import("./OptionsWidget"),
    minutes: () => import("./MinutesWidget"),
  },
} satisfies Feature;
