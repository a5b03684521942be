import { MailX } from "lucide-react";
import { useTranslation } from "react-i18next";
import { $api, serverText } from "@/kit";
import { AttentionItem } from "./AttentionItem";
import { REFRESH, sum, useDeliveryTotals } from "./totals";

export default function RecentFailures() {
  const { t } = useTranslation("home");
  const count = sum(Object.values(useDeliveryTotals(7).data?.days ?? {}), (day) => day.failed);
  const query = { status: "dead", limit: 1 } as const;
  const latest = $api.useQuery(
    "get",
    "/api/deliveries",
    { params: { query } },
    { ...REFRESH, enabled: count > 0 },
  );
  if (!count) return null;
  const dead = latest.data?.items[0];
  const status = latest.data && !dead ? "bounced" : "dead";
  return (
    <AttentionItem
      icon={MailX}
      color="red"
      to="/deliveries"
      search={{ status }}
      title={t("attention.failed", { count })}
      description={dead?.reason && serverText(dead.reason)}
    />
  );
}
