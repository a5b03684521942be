import { Modal, Switch, TextInput } from "@mantine/core";
import { useTranslation } from "react-i18next";
import TimezoneWidget from "@/features/settings/TimezoneWidget";
import { api, dataOf, Form, useApiForm } from "@/kit";
import { enter } from "./Gate";

export const newProject = () => ({
  project_name: "",
  timezone: Intl.DateTimeFormat().resolvedOptions().timeZone as string | null,
  is_test: false,
});

type Inputs = Pick<ReturnType<typeof useApiForm<ReturnType<typeof newProject>>>, "getInputProps">;

export function ProjectFields({ form }: { form: Inputs }) {
  const { t } = useTranslation("access");
  const { value, onChange, error } = form.getInputProps("timezone");
  return (
    <>
      <TextInput
        label={t("project.name")}
        required
        data-autofocus
        {...form.getInputProps("project_name")}
      />
      <TimezoneWidget
        input={{ label: t("project.timezone"), error }}
        value={value ?? undefined}
        onChange={onChange}
      />
      <Switch
        label={t("testProject")}
        description={t("project.testHint")}
        {...form.getInputProps("is_test", { type: "checkbox" })}
      />
    </>
  );
}

export default function NewProject({ onClose }: { onClose: () => void }) {
  const { t } = useTranslation("access");
  const form = useApiForm({
    initialValues: newProject(),
    submit: ({ project_name: name, ...rest }) =>
      dataOf(api.POST("/api/session/projects", { body: { name, ...rest } })),
    onSuccess: ({ project }) => enter(`/?project=${project.id}`),
  });
  return (
    <Modal opened onClose={onClose} title={t("project.new")}>
      <Form form={form} submitLabel={t("create")} onCancel={onClose}>
        <ProjectFields form={form} />
      </Form>
    </Modal>
  );
}
