import { Button, Stack, Text } from "@mantine/core";
import { useTranslation } from "react-i18next";
import type { PreviewProps } from "@/features/workflows/words/looks";
import { $api, api, CopyField, confirm, useAction, useSession } from "@/kit";

export default function InboundAddress({ workflowKey: key }: PreviewProps) {
  const { t } = useTranslation("records");
  const init = { params: { path: { key } } };
  const enabled = useSession().can("inbound:manage");
  const { data } = $api.useQuery("get", "/api/workflows/{key}/inbound-address", init, { enabled });
  const renew = useAction(() => api.POST("/api/workflows/{key}/inbound-address/renew", init));
  const ask = async () => {
    const title = t("inbound.renew");
    const message = t("inbound.renewHint");
    if (await confirm({ title, message, confirmLabel: title, danger: true })) renew.mutate();
  };
  if (!data) return null;
  return (
    <Stack gap="xs">
      <CopyField label={t("inbound.address")} value={data.url} />
      <Text c="dimmed" size="xs">
        {t("inbound.hint")}
      </Text>
      <Button variant="default" size="xs" onClick={ask}>
        {t("inbound.renew")}
      </Button>
    </Stack>
  );
}
