import { PasswordInput, Select, Stack, TextInput } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { sessionHeaders } from "@/api/client";
import { chooseLanguage, LANGUAGES } from "@/i18n";
import { api, dataOf, Form, PageHeader, Section, useApiForm, useSession } from "@/kit";
import { language } from "./Gate";

export default function Profile() {
  const { t } = useTranslation("access");
  const { member, has_password } = useSession();
  const form = useApiForm({
    initialValues: { name: member.name, locale: language() },
    submit: (body) => api.PUT("/api/session/profile", { body }),
    success: t("saved"),
    onSuccess: (): void => chooseLanguage(form.getValues().locale),
  });
  return (
    <>
      <PageHeader title={t("profile.title")} description={t("profile.description")} />
      <Stack maw={720}>
        <Section title={member.email}>
          <Form form={form}>
            <TextInput label={t("name")} required {...form.getInputProps("name")} />
            <Select
              label={t("language")}
              description={t("profile.languageHint")}
              data={Object.entries(LANGUAGES).map(([value, label]) => ({ value, label }))}
              allowDeselect={false}
              {...form.getInputProps("locale")}
            />
          </Form>
        </Section>
        {has_password && <PasswordChange />}
      </Stack>
    </>
  );
}

function PasswordChange() {
  const { t } = useTranslation("access");
  const form = useApiForm({
    initialValues: { current: "", password: "" },
    submit: (body) => dataOf(api.PUT("/api/session/password", { body })),
    success: t("profile.passwordChanged"),
    onSuccess: (session): void => {
      sessionHeaders["X-CSRF-Token"] = session.csrf_token;
      form.reset();
    },
  });
  return (
    <Section title={t("password")} description={t("profile.passwordHint")}>
      <Form form={form} submitLabel={t("profile.changePassword")}>
        <PasswordInput
          label={t("profile.current")}
          autoComplete="current-password"
          required
          {...form.getInputProps("current")}
        />
        <PasswordInput
          label={t("newPassword")}
          description={t("passwordHint")}
          autoComplete="new-password"
          minLength={10}
          required
          {...form.getInputProps("password")}
        />
      </Form>
    </Section>
  );
}
