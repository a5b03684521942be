import { CreditCard } from "lucide-react";
import type { Feature } from "@/app/registry";

const permission = "project:read";

export default {
  routes: [{ path: "/settings/plan", page: () => import("./PlanPage"), permission }],
  nav: [
    {
      to: "/settings/plan",
      label: "plan:title",
      icon: CreditCard,
      group: "settings",
      order: 65,
      permission,
    },
  ],
  slots: [{ slot: "banner", component: () => import("./LimitBanner"), permission }],
} satisfies Feature;
