import { ListFilter } from "lucide-react";
import type { Feature } from "@/app/registry";

const permission = "segments:read";

export default {
  routes: [
    { path: "/segments", page: () => import("./Segments"), permission },
    { path: "/new-segment", page: () => import("./Segment"), permission: "segments:write" },
    { path: "/segments/$key", page: () => import("./Segment"), permission },
  ],
  nav: [
    {
      to: "/segments",
      label: "segments:title",
      icon: ListFilter,
      group: "audience",
      order: 10,
      permission,
    },
  ],
  slots: [{ slot: "subscriber.cards", component: () => import("./Memberships"), order: 10 }],
} satisfies Feature;
