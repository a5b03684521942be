import { Megaphone } from "lucide-react";
import type { Feature } from "@/app/registry";

const permission = "broadcasts:read";

export default {
  routes: [
    { path: "/broadcasts", page: () => import("./Broadcasts"), permission },
    { path: "/broadcasts/new", page: () => import("./Composer"), permission: "broadcasts:send" },
    { path: "/broadcasts/$id", page: () => import("./Broadcast"), permission },
    {
      path: "/broadcasts/$id/edit",
      page: () => import("./Composer"),
      permission: "broadcasts:send",
    },
  ],
  nav: [
    {
      to: "/broadcasts",
      label: "broadcasts:title",
      icon: Megaphone,
      group: "messaging",
      order: 10,
      permission,
    },
  ],
} satisfies Feature;
