import { Anchor, Text } from "@mantine/core";
import { Send } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { DeliveryDrawer } from "@/features/deliveries/DeliveryDrawer";
import { DeliveryStatus } from "@/features/deliveries/DeliveryStatus";
import { Message, useDelivery } from "@/features/deliveries/MessagePreview";
import { $api, Loaded, PagedTable, type Schemas, Section, serverText, Time } from "@/kit";
import type { Position } from "../model/document";

const MOST_OPEN = 10;

/** What one card, or a whole execution, has sent. */
export function SentMessages({ execution, at }: { execution: string; at?: Position }) {
  const { t } = useTranslation("workflows");
  const [open, setOpen] = useState<string>();
  return (
    <>
      <PagedTable
        label={t("people.messages")}
        path="/api/deliveries"
        query={{ execution, step: at?.step, action: at?.index, previews: true }}
        refetchInterval={5000}
        empty={{ icon: Send, title: t("people.nothingSent") }}
        onRowClick={({ id }) => setOpen(id)}
        columns={[
          {
            header: t("people.message"),
            cell: ({ id, subscriber, address, connector, preview }) => (
              <>
                <Anchor
                  component="button"
                  fw={500}
                  ta="left"
                  style={{ overflowWrap: "anywhere" }}
                  onClick={() => setOpen(id)}
                >
                  {address ?? subscriber ?? connector ?? id}
                </Anchor>
                <Text size="xs" c="dimmed" lineClamp={1} style={{ overflowWrap: "anywhere" }}>
                  {preview}
                </Text>
              </>
            ),
          },
          {
            header: t("status"),
            align: "right",
            cell: (row) => <DeliveryStatus status={row.status} />,
          },
        ]}
      />
      <DeliveryDrawer id={open} onClose={() => setOpen(undefined)} />
    </>
  );
}

function Sent({ summary }: { summary: Schemas["DeliverySummary"] }) {
  const { t } = useTranslation("workflows");
  const { id, channel, status, reason, created_at } = summary;
  return (
    <Section
      title={t(`channels.${channel}`, t("people.message"))}
      description={reason ? serverText(reason) : <Time at={created_at} exact />}
      actions={<DeliveryStatus status={status} />}
    >
      <Loaded query={useDelivery(id)}>{(delivery) => <Message delivery={delivery} />}</Loaded>
    </Section>
  );
}

/** A run's latest messages, as they were rendered. */
export function RunMessages({ run }: { run: Schemas["RunDetail"] }) {
  const { t } = useTranslation("workflows");
  const query = { run: run.id, limit: MOST_OPEN };
  const list = $api.useQuery(
    "get",
    "/api/deliveries",
    { params: { query } },
    { refetchInterval: 3000 },
  );
  return (
    <Loaded query={list}>
      {({ items, next }) => (
        <>
          {items.map((summary) => (
            <Sent key={summary.id} summary={summary} />
          ))}
          {next && <Text c="dimmed">{t("run.latestMessages", { count: MOST_OPEN })}</Text>}
        </>
      )}
    </Loaded>
  );
}
