import { LayoutTemplate } from "lucide-react";
import type { Feature } from "@/app/registry";

const permission = "templates:read";

export default {
  routes: [
    { path: "/templates", page: () => import("./Templates"), permission },
    { path: "/templates/$key", page: () => import("./TemplateEditor"), permission, layout: "fill" },
  ],
  nav: [
    {
      to: "/templates",
      label: "templates:title",
      icon: LayoutTemplate,
      group: "messaging",
      order: 30,
      permission,
    },
  ],
  slots: [{ slot: "delivery.details", component: () => import("./TemplateUsed"), permission }],
} satisfies Feature;
