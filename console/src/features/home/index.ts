import { House } from "lucide-react";
import type { Feature } from "@/app/registry";

export default {
  routes: [{ path: "/", page: () => import("./Home") }],
  nav: [{ to: "/", label: "home:title", icon: House, group: "main", order: 0 }],
  slots: [
    {
      slot: "home.attention",
      component: () => import("./HeldConnectors"),
      permission: "connectors:read",
      order: 10,
    },
    {
      slot: "home.attention",
      component: () => import("./StuckRuns"),
      permission: "runs:read",
      order: 20,
    },
    {
      slot: "home.attention",
      component: () => import("./RecentFailures"),
      permission: "deliveries:read",
      order: 30,
    },
  ],
} satisfies Feature;
