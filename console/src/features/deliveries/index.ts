import { MailSearch, Send } from "lucide-react";
import type { Feature } from "@/app/registry";

const permission = "deliveries:read";

export default {
  routes: [
    { path: "/deliveries", page: () => import("./Deliveries"), permission },
    { path: "/captured", page: () => import("./Captured"), permission, testOnly: true },
  ],
  nav: [
    {
      to: "/deliveries",
      label: "deliveries:title",
      icon: Send,
      group: "messaging",
      order: 80,
      permission,
    },
    {
      to: "/captured",
      label: "deliveries:captured.title",
      icon: MailSearch,
      group: "messaging",
      order: 90,
      permission,
      testOnly: true,
    },
  ],
  slots: [{ slot: "message.preview", id: "email", component: () => import("./EmailPreview") }],
} satisfies Feature;
