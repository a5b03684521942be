import { Alert } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { $api, TextLink } from "@/kit";

export default function LimitBanner() {
  const { t } = useTranslation("plan");
  const billing = $api.useQuery("get", "/api/billing", {}, { staleTime: 60_000 }).data;
  const sent = billing?.usage.find((one) => one.measure === "messages_per_month");
  const held = sent && sent.limit !== null && sent.used >= sent.limit;
  const unpaid = billing?.subscription?.status === "past_due";
  if (!held && !unpaid) return null;
  return (
    <Alert color="yellow" radius={0} py="xs">
      {t(unpaid ? "unpaid" : "held")} <TextLink to="/settings/plan">{t("see")}</TextLink>
    </Alert>
  );
}
