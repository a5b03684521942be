import { Button, Group, Stack } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useTranslation } from "react-i18next";
import { $api, Section, TextLink } from "@/kit";
import { type Task, TaskBadges } from "./facts";
import { History, Question } from "./TaskBody";

/** Whichever the page is about. */
interface Subject {
  subscriber?: { external_id: string };
  record?: { object: string; id: string };
  run?: { id: string };
}

/** It takes no room when nothing is pending. */
export default function PendingCard({ subscriber, record, run }: Subject) {
  const { t } = useTranslation("tasks");
  const query = {
    view: "open" as const,
    subscriber: subscriber?.external_id,
    object: record?.object,
    record_id: record?.id,
    run: run?.id,
    limit: 10,
  };
  const list = $api.useQuery(
    "get",
    "/api/tasks",
    { params: { query } },
    { refetchInterval: 15_000 },
  );
  const tasks = list.data?.items ?? [];
  if (!tasks.length) return null;
  return (
    <Section title={t("pending", { count: tasks.length })}>
      <Stack gap="lg">
        {tasks.map((task) => (
          <Pending key={task.id} task={task} />
        ))}
      </Stack>
    </Section>
  );
}

function Pending({ task }: { task: Task }) {
  const { t } = useTranslation("tasks");
  const [shown, { toggle }] = useDisclosure();
  return (
    <Stack gap="xs">
      <Group gap="xs">
        <TextLink to="/tasks/$id" params={{ id: task.id }} fw={600}>
          {task.title}
        </TextLink>
        <TaskBadges task={task} />
        <Button ml="auto" variant="subtle" size="compact-xs" aria-expanded={shown} onClick={toggle}>
          {t("history")}
        </Button>
      </Group>
      <Question task={task} />
      {shown && <History id={task.id} />}
    </Stack>
  );
}
