import type { Feature } from "@/app/registry";

const rehearsing = "workflows:rehearse";

export default {
  slots: [
    {
      slot: "workflow.tabs",
      id: "rehearsal",
      label: "insights:rehearsal.tab",
      component: () => import("./RehearsalTab"),
      permission: rehearsing,
      order: 10,
    },
    {
      slot: "workflow.tabs",
      id: "report",
      label: "insights:report.tab",
      component: () => import("./Report"),
      permission: "runs:read",
      order: 20,
    },
    {
      slot: "workflow.tabs",
      id: "why",
      label: "insights:why.tab",
      component: () => import("./Why"),
      permission: "runs:read",
      order: 30,
    },
    {
      slot: "workflow.tabs",
      id: "move",
      label: "insights:move.tab",
      component: () => import("./MoveRuns"),
      permission: "runs:control",
      order: 40,
    },
    { slot: "workflow.start", component: () => import("./BeforeStart"), permission: rehearsing },
    {
      slot: "workflow.publish",
      component: () => import("./BeforePublish"),
      permission: rehearsing,
    },
    {
      slot: "broadcast.send",
      component: () => import("./BeforeBroadcast"),
      permission: rehearsing,
    },
    { slot: "run.page", component: () => import("./WhatNext") },
  ],
} satisfies Feature;
