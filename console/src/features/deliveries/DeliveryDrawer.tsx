import { Alert, Button, Divider, Drawer, Group, Stack } from "@mantine/core";
import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import {
  api,
  ChannelLabel,
  Details,
  Loaded,
  type Schemas,
  Slot,
  SubscriberLink,
  serverText,
  TextLink,
  Time,
  useAction,
  useSession,
} from "@/kit";
import { DeliveryStatus } from "./DeliveryStatus";
import { Message, useDelivery, Verbatim } from "./MessagePreview";

export function DeliveryDrawer({ id, onClose }: { id: string | undefined; onClose: () => void }) {
  const { t } = useTranslation("deliveries");
  return (
    <Drawer opened={Boolean(id)} onClose={onClose} size={720} padding="lg" title={t("one")}>
      {id && <Content id={id} />}
    </Drawer>
  );
}

function Content({ id }: { id: string }) {
  return <Loaded query={useDelivery(id)}>{(delivery) => <Delivery delivery={delivery} />}</Loaded>;
}

function Delivery({ delivery }: { delivery: Schemas["DeliveryDetail"] }) {
  const { t } = useTranslation("deliveries");
  const { id, status, reason, subscriber, workflow, run_id, response_code, response } = delivery;
  const mayRetry = useSession().can("deliveries:retry") && ["failed", "dead"].includes(status);
  const retry = useAction(
    () => api.POST("/api/deliveries/{id}/retry", { params: { path: { id } } }),
    { success: t("queued") },
  );
  const facts: Record<string, ReactNode> = {
    to: delivery.address,
    subscriber: subscriber && <SubscriberLink id={subscriber} />,
    workflow: workflow && run_id && (
      <TextLink to="/runs/$id" params={{ id: run_id }}>
        {workflow}
      </TextLink>
    ),
    connector: delivery.captured ? t("wasCaptured") : delivery.connector,
    created: <Time at={delivery.created_at} exact />,
    finished: delivery.finished_at && <Time at={delivery.finished_at} exact />,
    nextAttempt: delivery.next_attempt_at && <Time at={delivery.next_attempt_at} exact />,
    attempts: delivery.attempts,
    answer: (response_code || response) && (
      <Verbatim value={[response_code, response].filter(Boolean).join(" ")} />
    ),
    id,
  };
  return (
    <Stack>
      <Group>
        <ChannelLabel channel={delivery.channel} />
        <DeliveryStatus status={status} />
        {mayRetry && (
          <Button
            ml="auto"
            size="xs"
            leftSection={<RotateCw size={14} />}
            loading={retry.isPending}
            onClick={() => retry.mutate()}
          >
            {t("retryNow")}
          </Button>
        )}
      </Group>
      {reason && (
        <Alert p="sm" color={["dead", "bounced"].includes(status) ? "red" : "gray"}>
          {serverText(reason)}
        </Alert>
      )}
      {delivery.may_have_repeated && (
        <Alert p="sm" color="orange">
          {t("mayHaveRepeated")}
        </Alert>
      )}
      <Details
        items={Object.entries(facts)
          .filter(([, fact]) => fact)
          .map(([name, fact]) => [t(name), fact])}
      />
      <Slot name="delivery.details" props={{ delivery }} />
      <Divider />
      <Message delivery={delivery} />
    </Stack>
  );
}
