import { FileUp } from "lucide-react";
import type { Feature } from "@/app/registry";

const permission = "subscribers:import";

export default {
  routes: [
    { path: "/imports", page: () => import("./Imports"), permission },
    { path: "/imports/$id", page: () => import("./Import"), permission },
  ],
  nav: [
    {
      to: "/imports",
      label: "imports:title",
      icon: FileUp,
      group: "audience",
      order: 20,
      permission,
    },
  ],
  slots: [{ slot: "subscribers.actions", component: () => import("./ListActions") }],
} satisfies Feature;
