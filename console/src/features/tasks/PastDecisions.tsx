import { Group, Stack, Text } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { $api, Section, TextLink, Time } from "@/kit";
import { TaskBadges } from "./facts";

export default function PastDecisions({ record }: { record: { object: string; id: string } }) {
  const { t } = useTranslation("tasks");
  const query = {
    view: "resolved" as const,
    object: record.object,
    record_id: record.id,
    limit: 10,
  };
  const tasks = $api.useQuery("get", "/api/tasks", { params: { query } }).data?.items;
  if (!tasks?.length) return null;
  return (
    <Section title={t("past")}>
      <Stack gap="xs">
        {tasks.map((task) => (
          <Group key={task.id} gap="xs">
            <TextLink to="/tasks/$id" params={{ id: task.id }}>
              {task.title}
            </TextLink>
            <TaskBadges task={task} />
            <Text c="dimmed" size="xs" ml="auto">
              {task.decided_by_name && `${task.decided_by_name} · `}
              <Time at={task.closed_at} />
            </Text>
          </Group>
        ))}
      </Stack>
    </Section>
  );
}
