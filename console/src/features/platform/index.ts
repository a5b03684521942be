import { Building2, Newspaper } from "lucide-react";
import type { Feature } from "@/app/registry";

const operator = { permission: "system:manage", systemOnly: true };

export default {
  routes: [
    { path: "/platform", page: () => import("./PlatformPage"), ...operator },
    { path: "/studio", page: () => import("./Studio"), ...operator },
    { path: "/sign-up", page: () => import("./SignUp"), layout: "open" },
  ],
  nav: [
    {
      to: "/platform",
      label: "platform:title",
      icon: Building2,
      group: "main",
      order: 80,
      ...operator,
    },
    {
      to: "/studio",
      label: "platform:studio",
      icon: Newspaper,
      group: "main",
      order: 81,
      ...operator,
    },
  ],
  slots: [
    { slot: "topbar", component: () => import("./SupportButton"), order: 40 },
    { slot: "sign-in", component: () => import("./SignUpLink") },
  ],
  widgets: { markdown: () => import("./MarkdownWidget") },
} satisfies Feature;
