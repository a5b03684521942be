import type { Feature } from "@/app/registry";

export default {
  slots: [
    { slot: "topbar", component: () => import("./Bell"), order: 50, permission: "notices:read" },
  ],
} satisfies Feature;
