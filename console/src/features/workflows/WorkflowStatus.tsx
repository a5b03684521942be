import { useTranslation } from "react-i18next";
import { type Schemas, StatusBadge } from "@/kit";

export function WorkflowStatus({
  workflow: { version, enabled },
}: {
  workflow: Schemas["WorkflowSummary"];
}) {
  const { t } = useTranslation("workflows");
  if (!version) return <StatusBadge status="draft" />;
  return (
    <StatusBadge
      status={enabled ? "published" : "paused"}
      label={t(enabled ? "state.live" : "state.off", { version })}
    />
  );
}
