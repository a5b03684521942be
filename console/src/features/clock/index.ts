import type { Feature } from "@/app/registry";

export default {
  slots: [
    {
      slot: "topbar.start",
      component: () => import("./Clock"),
      permission: "project:read",
      testOnly: true,
    },
  ],
} satisfies Feature;
