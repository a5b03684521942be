import { createElement, lazy } from "react";
import type { Looks, PreviewProps } from "@/features/workflows/words/looks";

const previewOf = (channel: "push" | "sms") =>
  lazy(async () => {
    const { DraftPreview } = await import("./DraftPreview");
    return {
      default: ({ config }: PreviewProps) =>
        createElement(DraftPreview, { channel, message: config }),
    };
  });

export default {
  "comms.send_push": { Preview: previewOf("push"), advanced: ["data"] },
  "comms.send_sms": { Preview: previewOf("sms") },
} satisfies Looks;
