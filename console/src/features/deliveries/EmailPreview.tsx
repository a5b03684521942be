import { Group, Paper, SegmentedControl, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { HtmlFrame } from "@/kit";

export default function EmailPreview({
  message,
}: {
  message: { subject?: string; html?: string; text?: string };
}) {
  const { t } = useTranslation("deliveries");
  const views = [...(message.html ? ["desktop", "phone"] : []), ...(message.text ? ["text"] : [])];
  const [view, setView] = useState(views[0]);
  return (
    <Stack gap="xs">
      <Group justify="space-between" wrap="nowrap">
        <Text fw={600} size="lg" style={{ overflowWrap: "anywhere" }}>
          {message.subject}
        </Text>
        {views.length > 1 && (
          <SegmentedControl
            size="xs"
            flex="none"
            aria-label={t("view")}
            value={view}
            onChange={setView}
            data={views.map((value) => ({ value, label: t(`views.${value}`) }))}
          />
        )}
      </Group>
      {message.html && view !== "text" ? (
        <HtmlFrame
          html={message.html}
          title={t("message")}
          width={view === "phone" ? 375 : "100%"}
        />
      ) : (
        <Paper withBorder p="md" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
          {message.text}
        </Paper>
      )}
    </Stack>
  );
}
