import { Text } from "@mantine/core";
import { Webhook } from "lucide-react";
import { useTranslation } from "react-i18next";
import { PagedTable } from "@/kit";
import { NewFormButton, useFormColumns } from "./forms/list";

export default function SubscriptionTable({ object }: { object?: string }) {
  const { t } = useTranslation("records");
  const [name, when, enabled] = useFormColumns("/webhooks/$key");
  return (
    <PagedTable
      label={t("webhooks.subscriptions")}
      path="/api/webhook-subscriptions"
      query={{ object }}
      columns={[
        name,
        when,
        {
          header: t("webhooks.endpoint"),
          cell: ({ endpoint, connector }) => (
            <Text truncate maw={320}>
              {String(endpoint?.url ?? connector ?? "—")}
            </Text>
          ),
        },
        enabled,
      ]}
      empty={{
        icon: Webhook,
        title: t("webhooks.none"),
        description: t("webhooks.example"),
        action: object && (
          <NewFormButton to="/new-webhook" label={t("webhooks.new")} object={object} />
        ),
      }}
    />
  );
}
