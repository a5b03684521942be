import { Stack, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useTranslation } from "react-i18next";
import { $api, HtmlFrame, SubscriberPicker, serverText, TextLink, useSession } from "@/kit";
import type { PreviewProps } from "../words/looks";
import classes from "../workflows.module.css";
import { useSampleSubscriber } from "./sample";

export default function EmailPreview({ config }: PreviewProps) {
  const { t } = useTranslation("workflows");
  const { can } = useSession();
  const [subscriber, setSubscriber] = useSampleSubscriber();
  const [{ template: key, subject, html, text }] = useDebouncedValue(
    config as Record<string, string | undefined>,
    400,
  );
  const mayRead = can("templates:read");
  const template = $api.useQuery(
    "get",
    "/api/templates/{key}",
    { params: { path: { key: key ?? "" } } },
    { enabled: mayRead && Boolean(key) },
  );
  const document = key
    ? template.data?.document
    : subject && (html || text)
      ? { subject, html, text }
      : undefined;
  const enabled = mayRead && Boolean(document);
  const { data, error } = $api.useQuery(
    "post",
    "/api/templates/preview",
    { body: { document: document ?? {}, subscriber } },
    { enabled, placeholderData: (last) => last, gcTime: 0 },
  );
  if (!enabled) return null;
  return (
    <Stack gap="xs" className={classes.note}>
      {can("subscribers:read") && (
        <SubscriberPicker label={t("preview.for")} value={subscriber} onChange={setSubscriber} />
      )}
      <Text fw={data && 600} c={data ? undefined : "dimmed"}>
        {data?.subject ?? (error && serverText(String(error.detail)))}
      </Text>
      {data?.html ? (
        <HtmlFrame title={t("preview.email")} html={data.html} height={260} />
      ) : (
        <Text style={{ whiteSpace: "pre-wrap" }}>{data?.text}</Text>
      )}
      {key && (
        <TextLink to="/templates/$key" params={{ key }}>
          {t("preview.openTemplate")}
        </TextLink>
      )}
    </Stack>
  );
}
