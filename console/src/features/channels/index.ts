import type { Feature } from "@/app/registry";

export default {
  slots: [
    { slot: "message.preview", id: "push", component: () => import("./PushPreview") },
    { slot: "message.preview", id: "sms", component: () => import("./SmsPreview") },
  ],
  widgets: { "secret-file": () => import("./SecretFile") },
} satisfies Feature;
