import { Alert, Group, Modal, Select, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import {
  $api,
  api,
  dataOf,
  Form,
  type Schemas,
  StatusBadge,
  serverText,
  TextLink,
  useApiForm,
  useSession,
} from "@/kit";

export function TestSend({
  asked,
  onClose,
}: {
  asked: Schemas["PreviewRequest"];
  onClose: () => void;
}) {
  const { t } = useTranslation("templates");
  const { member, can } = useSession();
  const [delivery, setDelivery] = useState<string>();
  const connectors = $api.useQuery(
    "get",
    "/api/connectors",
    {},
    { enabled: can("connectors:read") },
  );
  const keys =
    connectors.data?.items.filter((one) => one.channel === "email").map((one) => one.key) ?? [];
  const form = useApiForm({
    initialValues: { to: member.email, connector: null as string | null },
    submit: (values) => dataOf(api.POST("/api/templates/test", { body: { ...asked, ...values } })),
    onSuccess: ({ delivery_id }) => setDelivery(delivery_id),
  });
  return (
    <Modal opened onClose={onClose} title={t("test.title")}>
      <Form form={form} submitLabel={t("test.send")}>
        <Text c="dimmed">{t("test.hint")}</Text>
        <TextInput
          label={t("test.to")}
          inputMode="email"
          required
          data-autofocus
          {...form.getInputProps("to")}
        />
        {keys.length > 1 && (
          <Select
            label={t("test.connector")}
            data={keys}
            required
            {...form.getInputProps("connector")}
          />
        )}
        {delivery &&
          (can("deliveries:read") ? <Outcome id={delivery} /> : <Text>{t("test.queued")}</Text>)}
      </Form>
    </Modal>
  );
}

function Outcome({ id }: { id: string }) {
  const { t } = useTranslation("templates");
  const { data } = $api.useQuery(
    "get",
    "/api/deliveries/{id}",
    { params: { path: { id } } },
    { refetchInterval: ({ state }) => (state.data?.finished_at ? false : 1000) },
  );
  if (!data) return null;
  return (
    <Alert color="gray" p="sm" role="status">
      <Group justify="space-between">
        <StatusBadge status={data.status} />
        <TextLink to="/deliveries" search={{ delivery: id }}>
          {t("test.open")}
        </TextLink>
      </Group>
      {(data.reason || data.captured) && (
        <Text mt="xs">{data.reason ? serverText(data.reason) : t("test.captured")}</Text>
      )}
    </Alert>
  );
}
