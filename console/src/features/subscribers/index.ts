import { UsersRound } from "lucide-react";
import type { Feature } from "@/app/registry";

const permission = "subscribers:read";

export default {
  routes: [
    { path: "/subscribers", page: () => import("./Subscribers"), permission },
    { path: "/subscribers/$id", page: () => import("./Subscriber"), permission },
  ],
  nav: [
    {
      to: "/subscribers",
      label: "subscribers:title",
      icon: UsersRound,
      group: "audience",
      order: 0,
      permission,
    },
  ],
} satisfies Feature;
