import { PasswordInput, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { enter, Gate } from "@/features/access/Gate";
import { api, Form, useApiForm } from "@/kit";

export default function SignUp() {
  const { t } = useTranslation("platform");
  const token = location.hash.slice(1);
  return <Gate title={t("signUp")}>{token ? <Details token={token} /> : <Address />}</Gate>;
}

function Address() {
  const { t } = useTranslation("platform");
  const [sent, setSent] = useState(false);
  const form = useApiForm({
    initialValues: { email: "" },
    submit: (body) => api.POST("/api/sign-up", { body }),
    onSuccess: () => setSent(true),
  });
  if (sent) return <Text role="status">{t("linkSent")}</Text>;
  return (
    <Form form={form} submitLabel={t("sendLink")}>
      <TextInput label={t("email")} type="email" required {...form.getInputProps("email")} />
    </Form>
  );
}

function Details({ token }: { token: string }) {
  const { t } = useTranslation("platform");
  const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const form = useApiForm({
    initialValues: { name: "", project_name: "", password: "" },
    submit: (values) => api.POST("/api/sign-up/verify", { body: { ...values, token, timezone } }),
    onSuccess: () => enter("/"),
  });
  return (
    <Form form={form} submitLabel={t("create")}>
      <TextInput label={t("yourName")} required {...form.getInputProps("name")} />
      <TextInput label={t("projectName")} required {...form.getInputProps("project_name")} />
      <PasswordInput
        label={t("password")}
        description={t("passwordHint")}
        autoComplete="new-password"
        required
        {...form.getInputProps("password")}
      />
    </Form>
  );
}
