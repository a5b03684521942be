import { MailX, Tags } from "lucide-react";
import type { Feature } from "@/app/registry";

const permission = "consent:read";

export default {
  routes: [
    { path: "/settings/topics", page: () => import("./Topics"), permission },
    { path: "/suppressions", page: () => import("./Suppressions"), permission },
  ],
  nav: [
    {
      to: "/settings/topics",
      label: "consent:topics.title",
      icon: Tags,
      group: "settings",
      order: 15,
      permission,
    },
    {
      to: "/suppressions",
      label: "consent:suppressions.title",
      icon: MailX,
      group: "audience",
      order: 60,
      permission,
    },
  ],
  slots: [
    {
      slot: "subscriber.cards",
      component: () => import("./SubscriberConsent"),
      order: 10,
      permission,
    },
  ],
  widgets: { topic: () => import("./TopicWidget") },
} satisfies Feature;
