import { Button, Modal, NativeSelect, Text, TextInput } from "@mantine/core";
import { MailX, Plus } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import {
  api,
  ChannelLabel,
  confirm,
  Form,
  PagedTable,
  PageHeader,
  type Schemas,
  SearchInput,
  Time,
  Toolbar,
  useAction,
  useApiForm,
  useQueryParams,
  useSession,
} from "@/kit";

type Suppressed = Schemas["SuppressedAddress"];

const CHANNELS = ["email", "sms", "whatsapp"] as const;

export default function Suppressions() {
  const { t } = useTranslation("consent");
  const mayChange = useSession().can("consent:write");
  const [{ search }, setParams] = useQueryParams();
  const [adding, setAdding] = useState(false);
  const lift = useAction(
    (id: string) => api.DELETE("/api/suppressions/{id}", { params: { path: { id } } }),
    { success: t("suppressions.lifted") },
  );
  async function askToLift({ id, address }: Suppressed) {
    const title = t("suppressions.liftTitle", { address });
    const question = { title, message: t("suppressions.liftHint"), confirmLabel: t("remove") };
    if (await confirm(question)) lift.mutate(id);
  }
  return (
    <>
      <PageHeader
        title={t("suppressions.title")}
        description={t("suppressions.description")}
        actions={
          mayChange && (
            <Button leftSection={<Plus size={15} />} onClick={() => setAdding(true)}>
              {t("suppressions.new")}
            </Button>
          )
        }
      />
      <Toolbar>
        <SearchInput value={search} onChange={(text) => setParams({ search: text || null })} />
      </Toolbar>
      <PagedTable
        label={t("suppressions.title")}
        path="/api/suppressions"
        query={{ search }}
        filtered={Boolean(search)}
        empty={{ icon: MailX, title: t("suppressions.none") }}
        columns={[
          { header: t("address"), cell: (row) => <Text fw={500}>{row.address}</Text> },
          { header: t("channel"), cell: (row) => <ChannelLabel channel={row.channel} /> },
          {
            header: t("reason"),
            cell: ({ reason, detail }) => (
              <>
                {t(`reasons.${reason}`)}
                <Text size="xs" c="dimmed" lineClamp={1} title={detail ?? undefined}>
                  {detail}
                </Text>
              </>
            ),
          },
          { header: t("since"), cell: (row) => <Time at={row.created_at} /> },
          {
            align: "right",
            cell: (row) =>
              mayChange && (
                <Button variant="default" size="xs" onClick={() => askToLift(row)}>
                  {t("remove")}
                </Button>
              ),
          },
        ]}
      />
      <Modal opened={adding} onClose={() => setAdding(false)} title={t("suppressions.new")}>
        <SuppressionForm onDone={() => setAdding(false)} />
      </Modal>
    </>
  );
}

function SuppressionForm({ onDone }: { onDone: () => void }) {
  const { t } = useTranslation("consent");
  const form = useApiForm({
    initialValues: { channel: "email" as (typeof CHANNELS)[number], address: "", detail: "" },
    submit: (body) => api.POST("/api/suppressions", { body }),
    onSuccess: onDone,
  });
  return (
    <Form form={form} onCancel={onDone} submitLabel={t("add")}>
      <NativeSelect
        label={t("channel")}
        data={CHANNELS.map((value) => ({ value, label: t(`channels.${value}`) }))}
        {...form.getInputProps("channel")}
      />
      <TextInput label={t("address")} required data-autofocus {...form.getInputProps("address")} />
      <TextInput label={t("note")} {...form.getInputProps("detail")} />
    </Form>
  );
}
