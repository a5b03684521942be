import { Unplug } from "lucide-react";
import { useTranslation } from "react-i18next";
import { $api } from "@/kit";
import { AttentionItem } from "./AttentionItem";
import { REFRESH } from "./totals";

export default function HeldConnectors() {
  const { t } = useTranslation("home");
  const { data } = $api.useQuery(
    "get",
    "/api/connectors",
    { params: { query: { limit: 1000 } } },
    REFRESH,
  );
  return data?.items
    .filter(({ status }) => status !== "ok")
    .map(({ key, status, error }) => (
      <AttentionItem
        key={key}
        icon={Unplug}
        color={status === "broken" ? "red" : "orange"}
        to="/connectors/$key"
        params={{ key }}
        title={t(`attention.${status}`, { key })}
        description={error}
      />
    ));
}
