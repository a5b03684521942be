import { Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api, Form, TextLink, useApiForm } from "@/kit";
import { Gate, language } from "./Gate";

export default function ForgotPassword() {
  const { t } = useTranslation("access");
  const [asked, setAsked] = useState(false);
  const form = useApiForm({
    initialValues: { email: "" },
    submit: ({ email }) => api.POST("/api/session/reset", { body: { email, locale: language() } }),
    onSuccess: () => setAsked(true),
  });
  const footer = <TextLink to="/sign-in">{t("signIn.back")}</TextLink>;
  if (asked) {
    return (
      <Gate
        title={t("forgot.sent")}
        description={t("forgot.sentHint", form.values)}
        footer={footer}
      >
        <Text>{t("forgot.noMail")}</Text>
      </Gate>
    );
  }
  return (
    <Gate title={t("forgot.title")} description={t("forgot.hint")} footer={footer}>
      <Form form={form} submitLabel={t("forgot.send")}>
        <TextInput
          label={t("email")}
          inputMode="email"
          autoComplete="username"
          autoFocus
          required
          {...form.getInputProps("email")}
        />
      </Form>
    </Gate>
  );
}
