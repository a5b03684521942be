import { Button, Select } from "@mantine/core";
import { X } from "lucide-react";
import { useTranslation } from "react-i18next";
import { PageHeader, SubscriberPicker, Toolbar, useQueryParams, useSession } from "@/kit";
import DeliveryTable, { type DeliveryQuery } from "./DeliveryTable";
import RetryAll, { useConnectorKeys } from "./RetryAll";

const STATUSES = ["sent", "delivered", "read", "pending", "failed", "dead", "bounced", "skipped"];
const CHANNELS = ["email", "push", "sms", "whatsapp", "webhook", "chat"];

export default function Deliveries() {
  const { t } = useTranslation("deliveries");
  const { can } = useSession();
  const [{ status, channel, connector, subscriber, execution, run }, setParams] = useQueryParams();
  const query = { status, channel, connector, subscriber, execution, run };
  const filters = {
    status: STATUSES.map((value) => ({
      value,
      label: t(`statuses.${value === "failed" ? "retrying" : value}`),
    })),
    channel: CHANNELS.map((value) => ({ value, label: t(`channels.${value}`) })),
    connector: useConnectorKeys(),
  };
  return (
    <>
      <PageHeader
        title={t("title")}
        description={t("description")}
        actions={!run && <RetryAll query={query} />}
      />
      <Toolbar>
        {can("subscribers:read") && (
          <SubscriberPicker
            w={260}
            value={subscriber}
            onChange={(id) => setParams({ subscriber: id })}
          />
        )}
        {(["status", "channel", "connector"] as const).map((name) => (
          <Select
            key={name}
            w={160}
            aria-label={t(name)}
            placeholder={t(name)}
            clearable
            data={filters[name]}
            value={query[name] ?? null}
            onChange={(value) => setParams({ [name]: value })}
          />
        ))}
        {(execution || run) && (
          <Button
            variant="light"
            rightSection={<X size={14} />}
            onClick={() => setParams({ execution: null, run: null })}
          >
            {t(run ? "oneRun" : "oneExecution")}
          </Button>
        )}
      </Toolbar>
      <DeliveryTable query={query as DeliveryQuery} filtered={Object.values(query).some(Boolean)} />
    </>
  );
}
