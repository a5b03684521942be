import { Alert, Button, Group, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import type { Audience } from "@/features/workflows/widgets/AudiencePicker";
import { api, dataOf, TextLink, useAction } from "@/kit";
import { Headline, Setbacks } from "./RehearsalResult";
import { useRehearsal, type WorkflowProps } from "./shared";

const LARGE_AUDIENCE = 100;

interface Props extends WorkflowProps {
  audience: Audience | undefined;
  data: Record<string, unknown>;
  count: number | undefined;
}

/** A rehearsal holds for one audience and one set of data, so changing either forgets it. */
export default function BeforeStart(props: Props) {
  if (!props.count) return null;
  return <Offer key={JSON.stringify([props.audience, props.data])} {...props} />;
}

function Offer({ workflow: { key, version }, audience, data, count = 0 }: Props) {
  const { t } = useTranslation("insights");
  const [id, setId] = useState<string>();
  const rehearsal = useRehearsal(id).data;
  const start = useAction(
    () =>
      dataOf(
        api.POST("/api/workflows/{key}/rehearsals", {
          params: { path: { key } },
          body: { audience, data, version },
        }),
      ),
    { onSuccess: (started) => setId(started.id) },
  );
  if (rehearsal) {
    return (
      <Stack gap="xs">
        <Headline rehearsal={rehearsal} />
        {rehearsal.setbacks.length > 0 && <Setbacks rehearsal={rehearsal} />}
        <TextLink
          to="/workflows/$key"
          params={{ key }}
          search={{ tab: "rehearsal", rehearsal: id }}
        >
          {t("start.details")}
        </TextLink>
      </Stack>
    );
  }
  const isLarge = count >= LARGE_AUDIENCE;
  return (
    <Alert color={isLarge ? "yellow" : "gray"} p="sm" role="status">
      <Group justify="space-between" wrap="nowrap">
        <Text>{t(isLarge ? "start.large" : "start.small")}</Text>
        <Button
          variant="default"
          flex="none"
          loading={start.isPending}
          onClick={() => start.mutate()}
        >
          {t("start.rehearse")}
        </Button>
      </Group>
    </Alert>
  );
}
