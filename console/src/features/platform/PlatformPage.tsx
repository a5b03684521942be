import { Anchor, Button, Modal, Select, Stack, TextInput } from "@mantine/core";
import { Building2, CreditCard } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import {
  $api,
  api,
  confirm,
  Form,
  Loaded,
  PagedTable,
  PageHeader,
  SchemaForm,
  type Schemas,
  Section,
  StatusBadge,
  Time,
  useAction,
  useApiForm,
} from "@/kit";

type Plan = Schemas["NamedPlan"]["plan"];

export default function PlatformPage() {
  const { t } = useTranslation("platform");
  const settings = $api.useQuery("get", "/api/system/settings", {}, { gcTime: 0 });
  const [editing, edit] = useState<{ key: string; plan: Plan } | null>(null);
  return (
    <>
      <PageHeader title={t("title")} description={t("description")} />
      <Stack maw={900}>
        <Section
          title={t("plans")}
          actions={
            <Button onClick={() => edit({ key: "", plan: { name: "" } })}>{t("newPlan")}</Button>
          }
        >
          <PagedTable
            label={t("plans")}
            path="/api/system/plans"
            onRowClick={edit}
            empty={{ icon: CreditCard, title: t("noPlans"), description: t("noPlansHint") }}
            columns={[
              {
                header: t("name"),
                cell: (row) => (
                  <Anchor component="button" fw={500} onClick={() => edit(row)}>
                    {row.plan.name}
                  </Anchor>
                ),
              },
              { header: t("price"), cell: (row) => row.plan.price },
              {
                header: t("status"),
                cell: (row) =>
                  row.plan.is_default && <StatusBadge status="ok" label={t("default")} />,
              },
            ]}
          />
        </Section>
        <Section title={t("projects")}>
          <PagedTable
            label={t("projects")}
            path="/api/system/projects"
            empty={{ icon: Building2, title: t("noProjects") }}
            columns={[
              { header: t("name"), cell: (row) => row.name },
              { header: t("since"), cell: (row) => <Time at={row.created_at} /> },
              { header: t("plan"), cell: (row) => <PlanChoice customer={row} /> },
            ]}
          />
        </Section>
        <Section title={t("settings")}>
          <Loaded query={settings}>{(data) => <SettingsForm settings={data} />}</Loaded>
        </Section>
      </Stack>
      <Modal opened={editing !== null} onClose={() => edit(null)} title={t("plan")} size="lg">
        {editing && <PlanForm saved={editing} close={() => edit(null)} />}
      </Modal>
    </>
  );
}

function PlanChoice({ customer }: { customer: Schemas["Customer"] }) {
  const { t } = useTranslation("platform");
  const plans = $api.useQuery("get", "/api/system/plans").data?.items ?? [];
  const path = { id: customer.id };
  const assign = useAction(
    (plan: string | null) =>
      api.PUT("/api/system/projects/{id}/plan", { params: { path }, body: { plan } }),
    { success: t("saved") },
  );
  return (
    <Select
      aria-label={t("planOf", { name: customer.name })}
      placeholder={t("unlimited")}
      size="xs"
      data={[
        { value: "", label: t("unlimited") },
        ...plans.map(({ key, plan }) => ({ value: key, label: plan.name })),
      ]}
      allowDeselect={false}
      value={customer.plan_key ?? ""}
      onChange={(key) => assign.mutate(key || null)}
    />
  );
}

function PlanForm({ saved, close }: { saved: { key: string; plan: Plan }; close: () => void }) {
  const { t } = useTranslation("platform");
  const schemas = $api.useQuery("get", "/api/system/schemas");
  const form = useApiForm({
    initialValues: saved,
    submit: ({ key, plan }) =>
      api.PUT("/api/system/plans/{key}", { params: { path: { key } }, body: plan }),
    success: t("saved"),
    onSuccess: close,
  });
  const remove = useAction(
    () => api.DELETE("/api/system/plans/{key}", { params: { path: { key: saved.key } } }),
    { onSuccess: close },
  );
  const askToRemove = async () =>
    (await confirm({ title: t("deletePlan"), confirmLabel: t("delete"), danger: true })) &&
    remove.mutate();
  return (
    <Form
      form={form}
      onCancel={close}
      actions={
        saved.key && (
          <Button variant="subtle" color="red" onClick={askToRemove}>
            {t("delete")}
          </Button>
        )
      }
    >
      <TextInput label={t("key")} required disabled={!!saved.key} {...form.getInputProps("key")} />
      <Loaded query={schemas}>
        {({ plan }) => (
          <SchemaForm
            schema={plan}
            value={form.values.plan}
            onChange={(changed) => form.setValues({ plan: changed as Plan })}
            faults={form.faults}
          />
        )}
      </Loaded>
    </Form>
  );
}

function SettingsForm({ settings }: { settings: Schemas["Platform"] }) {
  const { t } = useTranslation("platform");
  const schemas = $api.useQuery("get", "/api/system/schemas");
  const form = useApiForm({
    initialValues: { settings },
    submit: (values) => api.PUT("/api/system/settings", { body: values.settings }),
    success: t("saved"),
  });
  return (
    <Form form={form}>
      <Loaded query={schemas}>
        {({ platform }) => (
          <SchemaForm
            schema={platform}
            value={form.values.settings}
            onChange={(changed) => form.setValues({ settings: changed })}
            faults={form.faults}
          />
        )}
      </Loaded>
    </Form>
  );
}
