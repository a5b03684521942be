import { Stack, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useTranslation } from "react-i18next";
import { $api, formatDate, SubscriberPicker, serverText } from "@/kit";
import type { Card } from "../model/document";
import classes from "../workflows.module.css";
import { useSampleSubscriber } from "./sample";

/** When the wait would end for someone who reached it now. The server does the arithmetic. */
export function WaitPreview({ card }: { card: Card }) {
  const { t } = useTranslation("workflows");

  const [subscriber, setSubscriber] = useSampleSubscriber();
  const [{ action_type, config }] = useDebouncedValue(card, 250);
  const body = { action: { action_type, config }, subscriber };
  const { data, error } = $api.useQuery(
    "post",
    "/api/drafts/wait",
    { body },
    { placeholderData: (last) => last, gcTime: 0 },
  );
  const refusal = error as unknown as { status: number; message: string } | null;
  return (
    <Stack gap="xs" className={classes.note}>
      <SubscriberPicker label={t("wait.for")} value={subscriber} onChange={setSubscriber} />
      <Text role="status" c={data?.resumes_at ? undefined : "dimmed"}>
        {data?.resumes_at
          ? t("wait.resumes", {
              at: formatDate(data.resumes_at, "datetime", data.timezone),
              zone: data.timezone.replaceAll("_", " "),
            })
          : refusal && refusal.status !== 422
            ? serverText(refusal.message)
            : t(data ? "wait.untimed" : "wait.unfinished")}
      </Text>
    </Stack>
  );
}
