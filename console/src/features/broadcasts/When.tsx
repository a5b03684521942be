import { useTranslation } from "react-i18next";
import { formatDate, type Schemas, Time } from "@/kit";

/** A time with no offset, shown as it was typed. */
export const wallTime = (at: string) => formatDate(`${at}Z`, "datetime", "UTC");

export function When({ broadcast }: { broadcast: Schemas["BroadcastSummary"] }) {
  const { t } = useTranslation("broadcasts");
  const { in_each_zone, send_at, starts_at } = broadcast;
  if (starts_at && in_each_zone && send_at) return t("atLocal", { at: wallTime(send_at) });
  return <Time at={starts_at} exact />;
}
