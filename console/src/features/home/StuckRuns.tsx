import { OctagonPause } from "lucide-react";
import { useTranslation } from "react-i18next";
import { AttentionItem } from "./AttentionItem";
import { useRunTotals } from "./totals";

export default function StuckRuns() {
  const { t } = useTranslation("home");
  return useRunTotals()
    .data?.items.filter(({ stuck }) => stuck)
    .map(({ workflow: key, name, stuck }) => (
      <AttentionItem
        key={key}
        icon={OctagonPause}
        to="/workflows/$key"
        params={{ key }}
        search={{ tab: "activity" }}
        title={t("attention.stuck", { count: stuck })}
        description={name ?? key}
      />
    ));
}
