import { Plug } from "lucide-react";
import type { Feature } from "@/app/registry";

const permission = "connectors:read";

export default {
  routes: [
    { path: "/connectors", page: () => import("./Connectors"), permission },
    { path: "/connectors/$key", page: () => import("./Connector"), permission },
    {
      path: "/connectors/new/$type",
      page: () => import("./NewConnector"),
      permission: "connectors:write",
    },
  ],
  nav: [
    {
      to: "/connectors",
      label: "connectors:title",
      icon: Plug,
      group: "data",
      order: 80,
      permission,
    },
  ],
} satisfies Feature;
