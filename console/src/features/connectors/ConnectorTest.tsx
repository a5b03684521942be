import { Alert, TextInput } from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { Verbatim } from "@/features/deliveries/MessagePreview";
import { api, dataOf, Form, type Schemas, Section, useApiForm } from "@/kit";

const COLORS = { sent: "green", connected: "green", failed: "red", unknown: "gray" };

export function ConnectorTest({
  connector: { key, channel },
}: {
  connector: Schemas["Connector"];
}) {
  const { t } = useTranslation("connectors");
  const [verdict, setVerdict] = useState<Schemas["Verdict"]>();
  const form = useApiForm({
    initialValues: { to: "" },
    submit: ({ to }) => {
      setVerdict(undefined);
      return dataOf(
        api.POST("/api/connectors/{key}/test", {
          params: { path: { key } },
          body: { to: to.trim() || null },
        }),
      );
    },
    onSuccess: setVerdict,
  });
  const posts = ["webhook", "chat"].includes(channel);
  return (
    <Section title={t("test.title")} description={t(posts ? "test.posts" : "test.hint")}>
      <Form form={form} submitLabel={t("test.run")}>
        {["email", "sms"].includes(channel) && (
          <TextInput
            label={t(`test.to.${channel}`)}
            description={t("test.toHint")}
            {...form.getInputProps("to")}
          />
        )}
        {verdict && (
          <Alert color={COLORS[verdict.result]} title={t(`test.${verdict.result}`)}>
            {verdict.reason}
            {verdict.response && <Verbatim value={verdict.response.slice(0, 500)} />}
          </Alert>
        )}
      </Form>
    </Section>
  );
}
