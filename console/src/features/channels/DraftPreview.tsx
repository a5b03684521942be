import { Alert, Stack, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { api, dataOf, type Schemas, Slot, SubscriberPicker, useSession } from "@/kit";

type Draft = Pick<Schemas["MessageToPreview"], "channel" | "message" | "data">;

/** A message that is being written, as the server would write it for someone. */
export function DraftPreview({
  below,
  ...draft
}: Draft & { below?: (subscriber: string | null) => ReactNode }) {
  const { t } = useTranslation("channels");
  const enabled = useSession().can("subscribers:read");
  const [subscriber, setSubscriber] = useState<string | null>(null);
  const [asked] = useDebouncedValue(JSON.stringify({ ...draft, subscriber }), 300);
  const { data } = useQuery({
    queryKey: ["message preview", asked],
    queryFn: async () => {
      const body: Draft = JSON.parse(asked);
      const request = dataOf(api.POST("/api/messages/preview", { body }));
      // The form says what is wrong with an unfinished message.
      return { channel: body.channel, preview: await request.catch(() => null) };
    },
    placeholderData: keepPreviousData,
    enabled,
  });
  if (!enabled) return null;
  const preview = data?.channel === draft.channel && data?.preview;
  return (
    <Stack gap="sm">
      <SubscriberPicker label={t("previewAs")} value={subscriber} onChange={setSubscriber} />
      {preview ? (
        <Slot
          key={Object.keys(preview.message).join()}
          name="message.preview"
          id={draft.channel}
          props={{ message: preview.message }}
        />
      ) : (
        <Text c="dimmed">{t("unfinished")}</Text>
      )}
      {preview && subscriber && preview.missing.length > 0 && (
        <Alert color="yellow" p="xs">
          {t("missing", { names: preview.missing.join(", ") })}
        </Alert>
      )}
      {preview && below?.(subscriber)}
    </Stack>
  );
}
