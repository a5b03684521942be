import { Button, Group, Popover, SimpleGrid, Stack, Text } from "@mantine/core";
import { useForceUpdate, useInterval } from "@mantine/hooks";
import { Clock3 } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import {
  api,
  DateTimeInput,
  dataOf,
  formatDate,
  notify,
  type Schemas,
  useAction,
  useNow,
  useSession,
} from "@/kit";

const STEPS = { minutes: 300, hour: 3_600, day: 86_400, week: 604_800 };

export default function Clock() {
  const { t } = useTranslation("clock");
  const { can, project } = useSession();
  const [opened, setOpened] = useState(false);
  const [to, setTo] = useState<string | null>(null);
  const now = useNow();
  useInterval(useForceUpdate(), 15_000, { autoInvoke: true });
  const move = useAction((body: Schemas["ClockMove"]) => dataOf(api.POST("/api/clock", { body })), {
    onSuccess: (clock) => notify(t("moved", { now: formatDate(clock.now) })),
  });
  return (
    <Popover
      opened={opened}
      onChange={setOpened}
      width={350}
      position="bottom-start"
      shadow="md"
      trapFocus
      returnFocus
    >
      <Popover.Target>
        <Button
          variant="subtle"
          color="gray"
          size="compact-sm"
          leftSection={<Clock3 size={15} />}
          aria-label={`${t("title")}: ${formatDate(now)}`}
          onClick={() => setOpened(!opened)}
        >
          {formatDate(now)}
        </Button>
      </Popover.Target>
      <Popover.Dropdown p="md">
        <Stack gap="sm">
          <div>
            <Text fw={600}>{t("title")}</Text>
            <Text c="dimmed">{t("description")}</Text>
          </div>
          {project.timezone && (
            <Text size="xs" c="dimmed">
              {t("inZone", {
                zone: project.timezone,
                now: formatDate(now, "datetime", project.timezone),
              })}
            </Text>
          )}
          {can("clock:move") && (
            <>
              <SimpleGrid cols={4} spacing={6}>
                {Object.entries(STEPS).map(([name, advance_seconds]) => (
                  <Button
                    key={name}
                    variant="default"
                    size="xs"
                    px={0}
                    loading={move.isPending && move.variables.advance_seconds === advance_seconds}
                    onClick={() => move.isPending || move.mutate({ advance_seconds })}
                  >
                    {t(`steps.${name}`)}
                  </Button>
                ))}
              </SimpleGrid>
              <Group gap={6} align="flex-end" wrap="nowrap">
                <DateTimeInput flex={1} label={t("to")} value={to} onChange={setTo} />
                <Button
                  disabled={!to}
                  loading={move.isPending && Boolean(move.variables.to)}
                  onClick={() => move.mutate({ to })}
                >
                  {t("move")}
                </Button>
              </Group>
            </>
          )}
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
}
