import { MessagesSquare, Smartphone } from "lucide-react";
import type { Feature } from "@/app/registry";

const simulator = { permission: "chats:write", testOnly: true };

export default {
  routes: [
    { path: "/inbox", page: () => import("./Inbox"), layout: "fill", permission: "chats:read" },
    { path: "/simulator", page: () => import("./Simulator"), ...simulator },
  ],
  nav: [
    {
      to: "/inbox",
      label: "chats:inbox",
      icon: MessagesSquare,
      group: "operations",
      order: 0,
      permission: "chats:read",
    },
    {
      to: "/simulator",
      label: "chats:simulator",
      icon: Smartphone,
      group: "operations",
      order: 40,
      ...simulator,
    },
  ],
  slots: [
    { slot: "message.preview", id: "whatsapp", component: () => import("./MessagePreview") },
    { slot: "subscriber.actions", component: () => import("./OpenChat"), permission: "chats:read" },
  ],
  widgets: {
    "whatsapp-template": () => import("./TemplatePicker"),
    "whatsapp-variables": () => import("./TemplateVariables"),
  },
} satisfies Feature;
