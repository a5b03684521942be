import i18next from "i18next";
import type { Looks } from "@/features/workflows/words/looks";

export default {
  "crm.assign_seller": {
    summary: ({ mode, employee_ids }) =>
      mode === "round_robin" && Array.isArray(employee_ids)
        ? i18next.t("crm:inTurn", { count: employee_ids.length })
        : "",
    unused: ({ mode }) => [mode === "specific" ? "employee_ids" : "employee_id"],
  },
  "notification.send_internal": {
    advanced: ["event_type"],
    unused: ({ recipient_mode }) => [
      recipient_mode === "specific" ? "recipient_field" : "recipient_employee_ids",
    ],
  },
  "zauru.read_invoices": {
    advanced: ["connector", "limit"],
    unused: ({ date_mode }) =>
      date_mode === "range"
        ? ["days_ago"]
        : ["date_from", "date_to", ...(date_mode === "any" ? ["days_ago"] : [])],
  },
} satisfies Looks;
