import { KeyRound } from "lucide-react";
import type { Feature } from "@/app/registry";

const permission = "keys:manage";

export default {
  routes: [{ path: "/settings/keys", page: () => import("./Keys"), permission }],
  nav: [
    {
      to: "/settings/keys",
      label: "keys:title",
      icon: KeyRound,
      group: "settings",
      order: 60,
      permission,
    },
  ],
} satisfies Feature;
