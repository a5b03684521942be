import { UserPlus } from "lucide-react";
import type { Feature } from "@/app/registry";

const permission = "crm:read";

export default {
  routes: [{ path: "/leads", page: () => import("./Leads"), permission }],
  nav: [
    {
      to: "/leads",
      label: "crm:leads",
      icon: UserPlus,
      group: "operations",
      order: 30,
      permission,
    },
  ],
  slots: [
    { slot: "run.page", component: () => import("./RunInvoices") },
    { slot: "subscriber.cards", component: () => import("./SellerCard"), order: 10, permission },
  ],
} satisfies Feature;
