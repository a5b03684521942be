import { PasswordInput, TextInput } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { api, Form, Slot, TextLink, useApiForm, useQueryParams } from "@/kit";
import { enter, Gate } from "./Gate";

export default function SignIn() {
  const { t } = useTranslation("access");
  const [{ next = "/" }] = useQueryParams();
  const form = useApiForm({
    initialValues: { email: "", password: "" },
    submit: (body) => api.POST("/api/session", { body }),
    onSuccess: () => enter(next),
  });
  return (
    <Gate
      title={t("signIn.title")}
      footer={<TextLink to="/forgot-password">{t("signIn.forgot")}</TextLink>}
    >
      <Form form={form} submitLabel={t("signIn.title")}>
        <TextInput
          label={t("email")}
          inputMode="email"
          autoComplete="username"
          autoCapitalize="none"
          autoFocus
          required
          withAsterisk={false}
          {...form.getInputProps("email")}
        />
        <PasswordInput
          label={t("password")}
          autoComplete="current-password"
          required
          withAsterisk={false}
          {...form.getInputProps("password")}
        />
      </Form>
      <Slot name="sign-in" />
    </Gate>
  );
}
