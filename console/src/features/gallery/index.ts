import { LayoutGrid } from "lucide-react";
import type { Feature } from "@/app/registry";

const permission = "workflows:read";

export default {
  routes: [{ path: "/gallery", page: () => import("./Gallery"), permission }],
  nav: [
    {
      to: "/gallery",
      label: "gallery:title",
      icon: LayoutGrid,
      group: "messaging",
      order: 60,
      permission,
    },
  ],
  slots: ["workflows.actions", "workflow.new"].map((slot) => ({
    slot,
    component: () => import("./GalleryLink"),
  })),
} satisfies Feature;
