import { Alert, Button, Group, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { type Schemas, TextLink, useAction } from "@/kit";
import { Headline, Setbacks } from "./RehearsalResult";
import { useRehearsal } from "./shared";

const LARGE_AUDIENCE = 100;

interface Props {
  count: number | undefined;
  rehearse: () => Promise<Schemas["Rehearsal"]>;
  /** The workflow whose tab shows the whole rehearsal. */
  workflow?: string;
  onLeave?: () => void;
}

/** Shown before anything starts for an audience. Give it a `key` of what is rehearsed. */
export function Offer({ count, rehearse, workflow, onLeave }: Props) {
  const { t } = useTranslation("insights");
  const [id, setId] = useState<string>();
  const rehearsal = useRehearsal(id).data;
  const start = useAction(rehearse, { onSuccess: (started) => setId(started.id) });
  if (!count) return null;
  if (rehearsal) {
    return (
      <Stack gap="xs">
        <Headline rehearsal={rehearsal} />
        {rehearsal.setbacks.length > 0 && <Setbacks rehearsal={rehearsal} />}
        {workflow && (
          <TextLink
            to="/workflows/$key"
            params={{ key: workflow }}
            search={{ tab: "rehearsal", rehearsal: id }}
            {...{ onClick: onLeave }}
          >
            {t("start.details")}
          </TextLink>
        )}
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
