import { Select, Tabs } from "@mantine/core";
import { useTranslation } from "react-i18next";
import DeliveryTable from "@/features/deliveries/DeliveryTable";
import RetryAll from "@/features/deliveries/RetryAll";
import { PageHeader, type Schemas, Toolbar, useQueryParams, useSession } from "@/kit";
import { NewFormButton } from "./forms/list";
import SubscriptionTable from "./SubscriptionTable";

const STATUSES = ["pending", "sent", "failed", "dead"];

export default function Webhooks() {
  const { t } = useTranslation("records");
  const [{ tab = "subscriptions", status }, setQuery] = useQueryParams();
  const channel = "webhook";
  return (
    <>
      <PageHeader
        title={t("webhooks.title")}
        description={t("webhooks.description")}
        actions={<NewFormButton to="/new-webhook" label={t("webhooks.new")} />}
      />
      <Tabs value={tab} onChange={(chosen) => setQuery({ tab: chosen })} keepMounted={false}>
        <Tabs.List mb="md">
          <Tabs.Tab value="subscriptions">{t("webhooks.subscriptions")}</Tabs.Tab>
          {useSession().can("deliveries:read") && (
            <Tabs.Tab value="deliveries">{t("webhooks.deliveries")}</Tabs.Tab>
          )}
        </Tabs.List>
        <Tabs.Panel value="subscriptions">
          <SubscriptionTable />
        </Tabs.Panel>
        <Tabs.Panel value="deliveries">
          <Toolbar>
            <Select
              aria-label={t("status")}
              placeholder={t("status")}
              data={STATUSES.map((value) => ({
                value,
                label: t(`statuses.${value === "failed" ? "retrying" : value}`),
              }))}
              value={status ?? null}
              onChange={(chosen) => setQuery({ status: chosen ?? undefined })}
              clearable
              clearButtonProps={{ "aria-label": t("clear") }}
            />
            <RetryAll query={{ channel }} />
          </Toolbar>
          <DeliveryTable
            query={{ channel, status: status as Schemas["DeliverySummary"]["status"] }}
          />
        </Tabs.Panel>
      </Tabs>
    </>
  );
}
