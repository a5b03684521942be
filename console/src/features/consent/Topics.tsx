import { Button, Code, Group, Modal, Text, Textarea, TextInput } from "@mantine/core";
import { Plus, Tags } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import {
  ApiError,
  api,
  confirm,
  Form,
  PagedTable,
  PageHeader,
  type Schemas,
  useAction,
  useApiForm,
  useSession,
} from "@/kit";
import { useTopics } from "./TopicWidget";

type Topic = Schemas["Topic"];

export default function Topics() {
  const { t } = useTranslation("consent");
  const mayChange = useSession().can("consent:write");
  const [editing, setEditing] = useState<Topic | "new">();
  const close = () => setEditing(undefined);
  const remove = useAction(
    (key: string) => api.DELETE("/api/topics/{key}", { params: { path: { key } } }),
    { success: t("deleted") },
  );
  async function askToRemove({ key, name }: Topic) {
    const question = { title: t("topics.deleteTitle", { name }), message: t("topics.deleteHint") };
    if (await confirm({ ...question, confirmLabel: t("delete"), danger: true })) remove.mutate(key);
  }
  return (
    <>
      <PageHeader
        title={t("topics.title")}
        description={t("topics.description")}
        actions={
          mayChange && (
            <Button leftSection={<Plus size={15} />} onClick={() => setEditing("new")}>
              {t("topics.new")}
            </Button>
          )
        }
      />
      <PagedTable
        label={t("topics.title")}
        path="/api/topics"
        empty={{ icon: Tags, title: t("topics.none"), description: t("topics.noneHint") }}
        columns={[
          {
            header: t("name"),
            cell: ({ name, description }) => (
              <>
                <Text fw={500}>{name}</Text>
                <Text size="xs" c="dimmed">
                  {description}
                </Text>
              </>
            ),
          },
          { header: t("key"), cell: ({ key }) => <Code>{key}</Code> },
          {
            align: "right",
            cell: (topic) =>
              mayChange && (
                <Group gap="xs" justify="flex-end" wrap="nowrap">
                  <Button variant="default" size="xs" onClick={() => setEditing(topic)}>
                    {t("edit")}
                  </Button>
                  <Button variant="default" size="xs" onClick={() => askToRemove(topic)}>
                    {t("delete")}
                  </Button>
                </Group>
              ),
          },
        ]}
      />
      <Modal
        opened={Boolean(editing)}
        onClose={close}
        title={t(editing === "new" ? "topics.new" : "topics.edit")}
      >
        {editing && <TopicForm topic={editing === "new" ? undefined : editing} onDone={close} />}
      </Modal>
    </>
  );
}

function TopicForm({ topic, onDone }: { topic?: Topic; onDone: () => void }) {
  const { t } = useTranslation("consent");
  const taken = useTopics().data?.items.map(({ key }) => key);
  const form = useApiForm({
    initialValues: {
      key: topic?.key ?? "",
      name: topic?.name ?? "",
      description: topic?.description ?? "",
    },
    submit: async ({ key, name, description }) => {
      const message = t("topics.taken");
      if (!topic && taken?.includes(key))
        throw new ApiError(409, message, [{ path: "key", message }]);
      const body = { name, description: description || null };
      return api.PUT("/api/topics/{key}", { params: { path: { key } }, body });
    },
    success: t("saved"),
    onSuccess: onDone,
  });
  return (
    <Form form={form} onCancel={onDone}>
      <TextInput label={t("name")} required data-autofocus {...form.getInputProps("name")} />
      <TextInput
        label={t("key")}
        description={t("topics.keyHint")}
        required
        disabled={Boolean(topic)}
        {...form.getInputProps("key")}
      />
      <Textarea label={t("topics.about")} autosize {...form.getInputProps("description")} />
    </Form>
  );
}
