import { Checkbox, Modal, Stack, Switch, TextInput } from "@mantine/core";
import { useTranslation } from "react-i18next";
import {
  ApiError,
  api,
  Form,
  Loaded,
  type Schemas,
  serverText,
  useApiForm,
  useSession,
} from "@/kit";
import { roleLabel, useRoles } from "./roleNames";

interface MemberProps {
  /** With none, it adds one. */
  member?: Schemas["MemberInfo"];
  onClose: () => void;
  onInvite: (email: string) => void;
}

export function MemberForm({ member, onClose, onInvite }: MemberProps) {
  const { t } = useTranslation("access");
  const { can } = useSession();
  const roles = useRoles();
  const form = useApiForm({
    initialValues: {
      email: member?.email ?? "",
      name: member?.name ?? "",
      phone: member?.phone ?? "",
      roles: member?.roles ?? ["editor"],
      invite: !member,
    },
    submit: async ({ email, name, phone, roles }) => {
      const params = { path: { email: email.trim() } };
      // A PUT would quietly replace the roles of someone who is here already.
      if (!member && (await api.GET("/api/members/{email}", { params }).catch(() => null))) {
        throw new ApiError(409, t("members.exists"));
      }
      const body = { name: name || null, phone: phone || null, roles };
      return api.PUT("/api/members/{email}", { params, body });
    },
    onSuccess: (): void => {
      onClose();
      if (form.getValues().invite) onInvite(form.getValues().email.trim());
    },
  });
  return (
    <Modal opened onClose={onClose} title={member?.email ?? t("members.invite")}>
      <Form
        form={form}
        onCancel={onClose}
        submitLabel={member ? undefined : t(form.values.invite ? "members.inviteSubmit" : "add")}
      >
        {!member && (
          <TextInput
            label={t("email")}
            inputMode="email"
            required
            data-autofocus
            {...form.getInputProps("email")}
          />
        )}
        <TextInput label={t("name")} {...form.getInputProps("name")} />
        <TextInput
          label={t("members.phone")}
          description={t("members.phoneHint")}
          type="tel"
          {...form.getInputProps("phone")}
        />
        <Loaded query={roles}>
          {({ items }) => (
            <Checkbox.Group label={t("roles.title")} {...form.getInputProps("roles")}>
              <Stack gap="xs" mt={6}>
                {items.map(({ name, description }) => (
                  <Checkbox
                    key={name}
                    value={name}
                    label={roleLabel(name)}
                    description={serverText(description)}
                    disabled={name === "owner" && !can("owners:manage")}
                  />
                ))}
              </Stack>
            </Checkbox.Group>
          )}
        </Loaded>
        {!member && (
          <Switch
            label={t("members.inviteNow")}
            description={t("members.inviteNowHint")}
            {...form.getInputProps("invite", { type: "checkbox" })}
          />
        )}
      </Form>
    </Modal>
  );
}
