import { CircleUser, ScrollText, ShieldCheck, UsersRound } from "lucide-react";
import type { Feature, NavItem } from "@/app/registry";

const setting = (name: string, icon: NavItem["icon"], order: number, permission?: string) =>
  ({
    to: `/settings/${name}`,
    label: `access:${name}.title`,
    group: "settings",
    icon,
    order,
    permission,
  }) satisfies NavItem;

export default {
  routes: [
    { path: "/sign-in", page: () => import("./SignIn"), layout: "open" },
    { path: "/forgot-password", page: () => import("./ForgotPassword"), layout: "open" },
    { path: "/join", page: () => import("./Join"), layout: "open" },
    { path: "/settings/members", page: () => import("./Members") },
    { path: "/settings/roles", page: () => import("./Roles") },
    { path: "/settings/audit", page: () => import("./Audit"), permission: "audit:read" },
    { path: "/settings/profile", page: () => import("./Profile") },
  ],
  nav: [
    setting("members", UsersRound, 30),
    setting("roles", ShieldCheck, 40),
    setting("audit", ScrollText, 80, "audit:read"),
    setting("profile", CircleUser, 90),
  ],
  slots: [
    { slot: "sidebar.top", component: () => import("./ProjectSwitcher") },
    { slot: "topbar", component: () => import("./AccountMenu"), order: 90 },
  ],
} satisfies Feature;
