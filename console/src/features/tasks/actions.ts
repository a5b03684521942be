import i18next from "i18next";
import type { Looks } from "@/features/workflows/words/looks";

export default {
  "task.create": {
    summary: (config) => String(config.title ?? ""),
    onward: () => i18next.t("tasks:decided"),
    advanced: [
      ...["due_at", "object", "record_id", "notify", "on_resolve_workflow"],
      ...["callback_connector", "callback_url", "correlation_id"],
    ],
  },
} satisfies Looks;
