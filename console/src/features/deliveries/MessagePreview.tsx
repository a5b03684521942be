import { Code, Text } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { $api, Details, humanize, Loaded, type Schemas, Slot } from "@/kit";

export const useDelivery = (id: string) =>
  $api.useQuery(
    "get",
    "/api/deliveries/{id}",
    { params: { path: { id } } },
    { refetchInterval: ({ state }) => state.data?.status === "pending" && 1_500 },
  );

export function Verbatim({ value }: { value: unknown }) {
  return (
    <Code block style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
      {typeof value === "string" ? value : JSON.stringify(value, null, 2)}
    </Code>
  );
}

/** For a channel that has no preview of its own. */
function Parts({ message }: { message: Record<string, unknown> }) {
  if ("json" in message) return <Verbatim value={message.json} />;
  const parts = Object.entries(message).filter(([, part]) => part != null);
  return (
    <Details
      items={parts.map(([name, part]) => [humanize(name), <Verbatim key={name} value={part} />])}
    />
  );
}

export function Message({ delivery }: { delivery: Schemas["DeliveryDetail"] }) {
  const { t } = useTranslation("deliveries");
  const { message, channel } = delivery;
  if (!message || !Object.keys(message).length) return <Text c="dimmed">{t("unrendered")}</Text>;
  return (
    <Slot
      key={delivery.id}
      name="message.preview"
      id={channel}
      props={{ message, delivery }}
      fallback={<Parts message={message} />}
    />
  );
}

/** One delivery's message, as it was rendered. */
export default function MessagePreview({ id }: { id: string }) {
  return <Loaded query={useDelivery(id)}>{(delivery) => <Message delivery={delivery} />}</Loaded>;
}
