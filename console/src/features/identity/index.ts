import type { Feature } from "@/app/registry";

export default {
  slots: [
    { slot: "subscriber.cards", component: () => import("./Devices"), order: 20 },
    { slot: "subscriber.actions", component: () => import("./PersonMenu") },
    { slot: "keys", component: () => import("./SigningSecret") },
  ],
} satisfies Feature;
