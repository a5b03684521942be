import { SlidersHorizontal } from "lucide-react";
import type { Feature } from "@/app/registry";

const permission = "project:read";

export default {
  routes: [{ path: "/settings", page: () => import("./ProjectSettings"), permission }],
  nav: [
    {
      to: "/settings",
      label: "settings:title",
      icon: SlidersHorizontal,
      group: "settings",
      order: 0,
      permission,
    },
  ],
  widgets: { timezone: () => import("./TimezoneWidget") },
} satisfies Feature;
