import { Button, Code, Modal, Switch, Text, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Plus } from "lucide-react";
import { useTranslation } from "react-i18next";
import {
  api,
  DataTable,
  Form,
  PageHeader,
  type Schemas,
  TextLink,
  useApiForm,
  useSession,
} from "@/kit";
import { useObjects } from "./ObjectWidget";

export default function Objects() {
  const { t } = useTranslation("records");
  const { list, nameOf } = useObjects();
  const [creating, { open, close }] = useDisclosure();
  return (
    <>
      <PageHeader
        title={t("title")}
        description={t("description")}
        actions={
          useSession().can("records:write") && (
            <Button leftSection={<Plus size={15} />} onClick={open}>
              {t("newObject")}
            </Button>
          )
        }
      />
      <DataTable
        label={t("title")}
        rows={list.data?.items}
        error={list.error}
        retry={list.refetch}
        columns={[
          {
            header: t("name"),
            cell: (one) => (
              <TextLink to="/objects/$object" params={{ object: one.key }} fw={500}>
                {nameOf(one)}
              </TextLink>
            ),
          },
          { header: t("key"), cell: ({ key }) => <Code>{key}</Code> },
          {
            header: t("type"),
            cell: (one) =>
              t(one.external ? "external" : one.key === "subscriber" ? "builtIn" : "stored"),
          },
        ]}
      />
      <Text c="dimmed" mt="md">
        {t("howToSave")} <Code>PUT /api/objects/order/records/A-17</Code>
      </Text>
      {creating && <ObjectDialog close={close} />}
    </>
  );
}

export function ObjectDialog({ object, close }: { object?: Schemas["Object"]; close: () => void }) {
  const { t } = useTranslation("records");
  const form = useApiForm({
    initialValues: {
      object: object?.key ?? "",
      label: object?.label ?? "",
      external: object?.external ?? false,
    },
    submit: ({ object, label, external }) =>
      api.PUT("/api/objects/{object}", {
        params: { path: { object } },
        body: { label: label || object, external },
      }),
    onSuccess: close,
  });
  return (
    <Modal opened onClose={close} title={object?.key ?? t("newObject")}>
      <Form form={form} onCancel={close}>
        {!object && (
          <TextInput
            required
            label={t("key")}
            placeholder="order"
            {...form.getInputProps("object")}
          />
        )}
        <TextInput label={t("name")} {...form.getInputProps("label")} />
        <Switch
          label={t("external")}
          description={t("externalHint")}
          {...form.getInputProps("external", { type: "checkbox" })}
        />
      </Form>
    </Modal>
  );
}
