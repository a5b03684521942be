import { Workflow } from "lucide-react";
import type { Feature } from "@/app/registry";

const control = (name: keyof typeof import("./widgets")) => () =>
  import("./widgets").then((all) => ({ default: all[name] }));

export default {
  nav: [
    {
      to: "/workflows",
      label: "workflows:title",
      icon: Workflow,
      group: "main",
      order: 10,
      permission: "workflows:read",
    },
  ],
  routes: [
    { path: "/workflows", page: () => import("./WorkflowList"), permission: "workflows:read" },
    {
      path: "/workflows/$key",
      page: () => import("./WorkflowPage"),
      permission: "workflows:read",
      layout: "fill",
    },
    {
      path: "/executions/$id",
      page: () => import("./runs/ExecutionPage"),
      permission: "runs:read",
      layout: "fill",
    },
    { path: "/runs/$id", page: () => import("./runs/RunPage"), permission: "runs:read" },
  ],
  widgets: {
    audience: control("AudienceWidget"),
    connector: control("ReferenceWidget"),
    cron: control("CronWidget"),
    duration: control("DurationWidget"),
    event: control("NameWidget"),
    fields: control("FieldsWidget"),
    filter: control("FilterWidget"),
    liquid: control("LiquidWidget"),
    "liquid-html": control("LiquidWidget"),
    "liquid-json": control("LiquidWidget"),
    "liquid-url": control("LiquidWidget"),
    member: control("ReferenceWidget"),
    "member-id": control("ReferenceWidget"),
    path: control("PathWidget"),
    "project-time": control("ProjectTimeWidget"),
    reply: control("ReplyWidget"),
    role: control("ReferenceWidget"),
    segment: control("ReferenceWidget"),
    step: control("StepWidget"),
    tags: control("NameWidget"),
    template: control("ReferenceWidget"),
    workflow: control("ReferenceWidget"),
  },
} satisfies Feature;
