import { Button, Modal, Select, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { RotateCw } from "lucide-react";
import { useTranslation } from "react-i18next";
import {
  $api,
  api,
  DateTimeInput,
  dataOf,
  Form,
  notify,
  type Schemas,
  useApiForm,
  useSession,
} from "@/kit";

type Narrowing = Pick<Schemas["Failures"], "connector" | "channel" | "execution" | "subscriber">;

export function useConnectorKeys() {
  const enabled = useSession().can("connectors:read");
  const list = $api.useQuery(
    "get",
    "/api/connectors",
    { params: { query: { limit: 1000 } } },
    { enabled },
  );
  return list.data?.items.map(({ key }) => key) ?? [];
}

export default function RetryAll({ query }: { query: Narrowing }) {
  const { t } = useTranslation("deliveries");
  const [opened, { open, close }] = useDisclosure();
  if (!useSession().can("deliveries:retry")) return null;
  return (
    <>
      <Button variant="default" leftSection={<RotateCw size={15} />} onClick={open}>
        {t("retryAll")}
      </Button>
      <Modal opened={opened} onClose={close} title={t("retryAll")}>
        <RetryForm query={query} close={close} />
      </Modal>
    </>
  );
}

function RetryForm({ query, close }: { query: Narrowing; close: () => void }) {
  const { t } = useTranslation("deliveries");
  const { channel, execution, subscriber, connector } = query;
  const form = useApiForm({
    initialValues: { channel, execution, subscriber, connector, since: null as string | null },
    submit: (body) => dataOf(api.POST("/api/deliveries/retry", { body })),
    onSuccess: ({ count }) => {
      notify(t("retried", { count }));
      close();
    },
  });
  const found = $api.useQuery("post", "/api/deliveries/retry", {
    body: { ...form.values, dry_run: true },
  });
  return (
    <Form form={form} onCancel={close} submitLabel={t("retryNow")}>
      <Select
        label={t("connector")}
        placeholder={t("all")}
        data={useConnectorKeys()}
        clearable
        {...form.getInputProps("connector")}
      />
      <DateTimeInput
        label={t("since")}
        description={t("sinceHint")}
        {...form.getInputProps("since")}
      />
      <Text role="status" fw={500} mih={22}>
        {found.data && t("willRetry", { count: found.data.count })}
      </Text>
      {(channel || execution || subscriber) && <Text c="dimmed">{t("filtersApply")}</Text>}
    </Form>
  );
}
