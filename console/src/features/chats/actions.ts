import i18next from "i18next";
import type { Looks } from "@/features/workflows/words/looks";

const onward = () => i18next.t("chats:replied");

export default {
  "comms.send_message": { onward },
  "comms.send_template": { onward },
  "comms.send_interactive": { onward, advanced: ["header", "footer"] },
  "flow.wait_for_reply": { onward },
} satisfies Looks;
