import { Modal, Select, Textarea, TextInput } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { Choice, type ChoiceProps } from "@/features/workflows/widgets/Choice";
import { useReferences } from "@/features/workflows/widgets/names";
import { api, DateTimeInput, dataOf, Form, notify, type Schemas, useApiForm } from "@/kit";
import type { Task } from "./facts";

interface Props {
  task: Task;
  close: () => void;
}

function Assignee({ inputFor }: { inputFor: (name: string) => Omit<ChoiceProps, "options"> }) {
  const { t } = useTranslation("tasks");
  const options = { role: useReferences("role"), member: useReferences("member") };
  return (["role", "member"] as const).map((kind) => (
    <Choice
      key={kind}
      clearable
      label={t(kind)}
      placeholder={t("anyone")}
      options={options[kind].options}
      {...inputFor(`assigned_${kind}`)}
    />
  ));
}

const finishing = (close: () => void) => (task: Schemas["TaskDetail"]) => {
  for (const { message } of task.warnings) notify(message, "red");
  close();
};

export function NewTask({ close }: Pick<Props, "close">) {
  const { t } = useTranslation("tasks");
  const form = useApiForm({
    initialValues: { title: "", description: "", priority: 0 } as Schemas["NewTask"],
    submit: (body) => dataOf(api.POST("/api/tasks", { body })),
    onSuccess: finishing(close),
  });
  return (
    <Modal opened onClose={close} title={t("new")}>
      <Form form={form} onCancel={close} submitLabel={t("create")}>
        <TextInput data-autofocus required label={t("question")} {...form.getInputProps("title")} />
        <Textarea label={t("details")} rows={3} {...form.getInputProps("description")} />
        <Assignee inputFor={(name) => form.getInputProps(name) as never} />
        <Select
          label={t("priority")}
          allowDeselect={false}
          data={["0", "1", "2"].map((value) => ({ value, label: t(`priorities.${value}`) }))}
          value={String(form.values.priority)}
          onChange={(level) => form.setValues({ priority: Number(level) as 0 | 1 | 2 })}
        />
        <DateTimeInput label={t("due")} {...form.getInputProps("due_at")} />
      </Form>
    </Modal>
  );
}

export function Reassign({ task: { id, assigned_role, assigned_member }, close }: Props) {
  const { t } = useTranslation("tasks");
  const form = useApiForm({
    initialValues: { assigned_role, assigned_member, comment: "" },
    submit: (values) =>
      dataOf(
        api.POST("/api/tasks/{id}/reassign", {
          params: { path: { id } },
          body: { ...values, assigned_role: values.assigned_role ?? null },
        }),
      ),
    onSuccess: finishing(close),
  });
  return (
    <Modal opened onClose={close} title={t("reassign")}>
      <Form form={form} onCancel={close} submitLabel={t("reassign")}>
        <Assignee inputFor={(name) => form.getInputProps(name) as never} />
        <Textarea label={t("comment")} {...form.getInputProps("comment")} />
      </Form>
    </Modal>
  );
}

export function Cancel({ task: { id }, close }: Props) {
  const { t } = useTranslation("tasks");
  const form = useApiForm({
    initialValues: { comment: "" },
    submit: (body) => api.POST("/api/tasks/{id}/cancel", { params: { path: { id } }, body }),
    onSuccess: close,
  });
  return (
    <Modal opened onClose={close} title={t("cancelTask")}>
      <Form form={form} submitLabel={t("cancelTask")}>
        <Textarea
          label={t("comment")}
          description={t("cancelHint")}
          {...form.getInputProps("comment")}
        />
      </Form>
    </Modal>
  );
}
