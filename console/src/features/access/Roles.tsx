import {
  Anchor,
  Badge,
  Button,
  Checkbox,
  Drawer,
  Group,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";
import { Plus } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import {
  $api,
  ApiError,
  api,
  confirm,
  DataTable,
  Form,
  humanize,
  Loaded,
  PageHeader,
  type Schemas,
  serverText,
  useAction,
  useApiForm,
  useSession,
} from "@/kit";
import { roleLabel, useRoles } from "./roleNames";

type Role = Schemas["Role"];

export default function Roles() {
  const { t } = useTranslation("access");
  const manages = useSession().can("members:manage");
  const roles = useRoles();
  const [opened, setOpened] = useState<Role | "new">();
  return (
    <>
      <PageHeader
        title={t("roles.title")}
        description={t("roles.description")}
        actions={
          manages && (
            <Button leftSection={<Plus size={15} />} onClick={() => setOpened("new")}>
              {t("roles.new")}
            </Button>
          )
        }
      />
      <DataTable
        label={t("roles.title")}
        rows={roles.data?.items}
        error={roles.error}
        retry={roles.refetch}
        onRowClick={setOpened}
        columns={[
          {
            header: t("name"),
            cell: (role) => (
              <>
                <Group gap="xs">
                  <Anchor component="button" fw={500} onClick={() => setOpened(role)}>
                    {roleLabel(role.name)}
                  </Anchor>
                  {role.built_in && <Badge color="gray">{t("roles.builtIn")}</Badge>}
                </Group>
                <Text size="xs" c="dimmed">
                  {serverText(role.description)}
                </Text>
              </>
            ),
          },
          {
            header: t("roles.permissions"),
            cell: (role) => role.permissions.length,
            align: "right",
          },
          { header: t("members.title"), cell: (role) => role.members, align: "right" },
        ]}
      />
      {opened && (
        <RoleForm
          role={opened === "new" ? undefined : opened}
          onClose={() => setOpened(undefined)}
        />
      )}
    </>
  );
}

function RoleForm({ role, onClose }: { role?: Role; onClose: () => void }) {
  const { t } = useTranslation("access");
  const readOnly = !useSession().can("members:manage") || role?.built_in;
  const taken = useRoles().data?.items.map(({ name }) => name.toLowerCase()) ?? [];
  const form = useApiForm({
    initialValues: { name: "", description: "", permissions: [] as string[], ...role },
    submit: async ({ name, description, permissions }) => {
      if (!role && taken.includes(name.trim().toLowerCase()))
        throw new ApiError(409, t("roles.exists"));
      return api.PUT("/api/roles/{name}", {
        params: { path: { name } },
        body: { description, permissions },
      });
    },
    success: t("saved"),
    onSuccess: onClose,
  });
  const remove = useAction(
    (name: string) => api.DELETE("/api/roles/{name}", { params: { path: { name } } }),
    {
      success: t("deleted"),
      onSuccess: onClose,
    },
  );
  const deletion = role && (
    <Button
      variant="subtle"
      color="red"
      onClick={async () => {
        const question = {
          title: t("roles.deleteTitle", { name: role.name }),
          message: t("roles.deleteHint"),
        };
        if (await confirm({ ...question, confirmLabel: t("delete"), danger: true }))
          remove.mutate(role.name);
      }}
    >
      {t("delete")}
    </Button>
  );
  return (
    <Drawer opened onClose={onClose} title={role ? roleLabel(role.name) : t("roles.new")}>
      <Form form={form} readOnly={readOnly} onCancel={onClose} actions={deletion}>
        {!role && (
          <TextInput label={t("name")} required data-autofocus {...form.getInputProps("name")} />
        )}
        {!readOnly && <TextInput label={t("roles.about")} {...form.getInputProps("description")} />}
        <Checkbox.Group label={t("roles.permissions")} {...form.getInputProps("permissions")}>
          <Permissions builtIn={role?.built_in} />
        </Checkbox.Group>
      </Form>
    </Drawer>
  );
}

function Permissions({ builtIn }: { builtIn?: boolean }) {
  const { t } = useTranslation("access");
  return (
    <Loaded query={$api.useQuery("get", "/api/permissions")}>
      {({ items }) => {
        // Every member holds the first level, and only owners name owners.
        const offered = items.filter(
          (one) => builtIn || (one.role !== "member" && one.name !== "owners:manage"),
        );
        const areas = Object.groupBy(offered, ({ name }) => name.split(":")[0]);
        return Object.entries(areas).map(([area, permissions = []]) => (
          <Stack key={area} gap={6} mt="sm">
            <Text size="xs" c="dimmed" fw={600}>
              {humanize(area)}
            </Text>
            {permissions.map(({ name, description, applies_to }) => (
              <Group key={name} justify="space-between" wrap="nowrap">
                <Checkbox value={name} label={serverText(description)} title={name} />
                <Text size="xs" c="dimmed" flex="none">
                  {t(`roles.appliesTo.${applies_to}`)}
                </Text>
              </Group>
            ))}
          </Stack>
        ));
      }}
    </Loaded>
  );
}
