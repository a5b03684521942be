import { ListChecks } from "lucide-react";
import { useTranslation } from "react-i18next";
import { AttentionItem } from "@/features/home/AttentionItem";
import { useMyCount } from "./counts";

export default function Attention() {
  const { t } = useTranslation("tasks");
  const count = useMyCount();
  if (!count) return null;
  return (
    <AttentionItem
      icon={ListChecks}
      to="/tasks"
      title={t("waiting", { count })}
      description={t("waitingHint")}
    />
  );
}
