import { Button, Modal, Stack, Text, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useTranslation } from "react-i18next";
import {
  $api,
  ApiError,
  api,
  confirm,
  Details,
  Form,
  KeyValueEditor,
  Loaded,
  PageHeader,
  type Schemas,
  Section,
  Slot,
  useAction,
  useApiForm,
  useGo,
  usePathParams,
  useSession,
} from "@/kit";
import { shown } from "./values";

const PATH = "/api/objects/{object}/records/{record_id}";

export default function RecordPage() {
  const { t } = useTranslation("records");
  const { object, id } = usePathParams();
  const go = useGo();
  const [editing, { open, close }] = useDisclosure();
  const init = { params: { path: { object, record_id: id } } };
  const record = $api.useQuery("get", PATH, init);
  const remove = useAction(() => api.DELETE(PATH, init), {
    success: t("deleted"),
    onSuccess: () => go("/objects/$object", { params: { object } }),
  });
  const askToRemove = async () => {
    const question = { title: `${object} ${id}`, message: t("deleteHint"), danger: true };
    if (await confirm({ ...question, confirmLabel: t("delete") })) remove.mutate();
  };
  // A task may be about a record that the app never sent.
  const notHeld = record.error instanceof ApiError && record.error.status === 404;
  return (
    <>
      <PageHeader
        title={id}
        back={{ to: "/objects/$object", params: { object }, label: object }}
        actions={
          useSession().can("records:write") &&
          record.data && (
            <>
              <Button variant="default" onClick={askToRemove}>
                {t("delete")}
              </Button>
              <Button variant="default" onClick={open}>
                {t("edit")}
              </Button>
            </>
          )
        }
      />
      <Stack maw={760}>
        <Slot name="record.cards" props={{ record: { object, id } }} />
        <Section title={t("fields")}>
          {notHeld ? (
            <Text c="dimmed">{t("notHeld")}</Text>
          ) : (
            <Loaded query={record}>
              {({ fields }) => (
                <Details items={Object.entries(fields).map(([name, one]) => [name, shown(one)])} />
              )}
            </Loaded>
          )}
        </Section>
      </Stack>
      {editing && <RecordDialog object={object} record={record.data} close={close} />}
    </>
  );
}

interface DialogProps {
  object: string;
  record?: Schemas["Record"];
  close: () => void;
}

export function RecordDialog({ object, record, close }: DialogProps) {
  const { t } = useTranslation("records");
  const before = record?.fields ?? {};
  const form = useApiForm({
    initialValues: { record_id: record?.id ?? "", fields: before },
    submit: ({ record_id, fields }) => {
      // Only what was changed here, so that what the app saved meanwhile stays.
      const changes = Object.keys({ ...before, ...fields })
        .filter((name) => JSON.stringify(fields[name]) !== JSON.stringify(before[name]))
        .map((name) => [name, fields[name] ?? null]);
      const body = { fields: Object.fromEntries(changes) };
      return api.PUT(PATH, { params: { path: { object, record_id } }, body });
    },
    onSuccess: close,
  });
  return (
    <Modal opened onClose={close} size="lg" title={record?.id ?? t("newRecord")}>
      <Form form={form} onCancel={close}>
        {!record && <TextInput required label={t("id")} {...form.getInputProps("record_id")} />}
        <KeyValueEditor
          label={t("fields")}
          description={t("saveHint")}
          value={form.values.fields}
          onChange={(fields) => form.setValues({ fields })}
        />
      </Form>
    </Modal>
  );
}
