import { Card, TextInput } from "@mantine/core";
import { useTranslation } from "react-i18next";
import {
  $api,
  api,
  Form,
  Loaded,
  PageHeader,
  SchemaForm,
  type Schemas,
  useApiForm,
  useSession,
} from "@/kit";
import TimezoneWidget from "./TimezoneWidget";

export default function ProjectSettings() {
  const { t } = useTranslation("settings");
  const project = $api.useQuery("get", "/api/project", {}, { gcTime: 0 });
  return (
    <>
      <PageHeader title={t("title")} description={t("description")} />
      <Card maw={720}>
        <Loaded query={project}>{(data) => <ProjectForm project={data} />}</Loaded>
      </Card>
    </>
  );
}

function ProjectForm({ project }: { project: Schemas["ProjectInfo"] }) {
  const { t } = useTranslation("settings");
  const readOnly = !useSession().can("project:write");
  const schema = $api.useQuery("get", "/api/project/settings-schema");
  const form = useApiForm({
    initialValues: { name: project.name, timezone: project.timezone, settings: project.settings },
    submit: (body) => api.PUT("/api/project", { body }),
    success: t("saved"),
  });
  return (
    <Form form={form} readOnly={readOnly}>
      <TextInput label={t("name")} required {...form.getInputProps("name")} />
      <TimezoneWidget
        input={{
          label: t("timezone"),
          description: t("timezoneHint"),
          error: form.errors.timezone,
        }}
        value={form.values.timezone ?? undefined}
        onChange={(zone) => form.setFieldValue("timezone", zone ?? null)}
      />
      <Loaded query={schema}>
        {(loaded) => (
          <SchemaForm
            schema={loaded}
            value={form.values.settings}
            onChange={(settings) => form.setValues({ settings })}
            faults={form.faults}
            prefix="settings"
            disabled={readOnly}
          />
        )}
      </Loaded>
    </Form>
  );
}
