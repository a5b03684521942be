import { Badge, Box, Button, Card, Group, Stack, Tabs, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useInfiniteQuery } from "@tanstack/react-query";
import { ListChecks, Plus } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import {
  api,
  dataOf,
  EmptyState,
  Loaded,
  PageHeader,
  TextLink,
  Time,
  useQueryParams,
  useSession,
} from "@/kit";
import { useCounts } from "./counts";
import { Decision } from "./Decision";
import { NewTask } from "./dialogs";
import { RecordChanges, RecordLink, type Task, TaskBadges, useTaskWords } from "./facts";

const VIEWS = ["mine", "roles", "open", "resolved"] as const;
type View = (typeof VIEWS)[number];

export default function Inbox() {
  const { t } = useTranslation("tasks");
  const [query, setQuery] = useQueryParams();
  const [creating, { open, close }] = useDisclosure();
  const counts = useCounts();
  // Chosen once, or deciding the last task would change the tab under its undo button.
  const [first, setFirst] = useState<View>();
  if (counts && !first) setFirst(counts.mine ? "mine" : counts.roles ? "roles" : "open");
  const view = VIEWS.find((one) => one === query.view) ?? first;
  return (
    <>
      <PageHeader
        title={t("title")}
        actions={
          useSession().can("tasks:create") && (
            <Button variant="default" leftSection={<Plus size={15} />} onClick={open}>
              {t("new")}
            </Button>
          )
        }
      />
      <Tabs value={view ?? null} onChange={(chosen) => setQuery({ view: chosen })}>
        <Tabs.List mb="md" style={{ flexWrap: "nowrap", overflowX: "auto" }}>
          {VIEWS.map((name) => {
            const count = name === "resolved" ? 0 : (counts?.[name] ?? 0);
            return (
              <Tabs.Tab key={name} value={name} px={{ base: 7, sm: "md" }}>
                {t(`views.${name}`)}{" "}
                {count > 0 && <Badge color="gray">{count < 1000 ? count : "999+"}</Badge>}
              </Tabs.Tab>
            );
          })}
        </Tabs.List>
        {VIEWS.map((name) => (
          <Tabs.Panel key={name} value={name}>
            {name === view && <TaskList view={name} />}
          </Tabs.Panel>
        ))}
      </Tabs>
      {creating && <NewTask close={close} />}
    </>
  );
}

function TaskList({ view }: { view: View }) {
  const { t } = useTranslation("tasks");
  const list = useInfiniteQuery({
    queryKey: ["tasks", view],
    queryFn: ({ pageParam: cursor }) =>
      dataOf(api.GET("/api/tasks", { params: { query: { view, cursor, limit: 30 } } })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    refetchInterval: 15_000,
  });
  return (
    <Loaded query={list}>
      {({ pages }) =>
        pages[0].items.length ? (
          <Stack gap="xs">
            {pages.flatMap(({ items }) => items.map((task) => <Row key={task.id} task={task} />))}
            {list.hasNextPage && (
              <Button variant="default" onClick={() => list.fetchNextPage()}>
                {t("more")}
              </Button>
            )}
          </Stack>
        ) : (
          <EmptyState icon={ListChecks} title={t(`none.${view}`)} description={t("description")} />
        )
      }
    </Loaded>
  );
}

function Row({ task }: { task: Task }) {
  const { t } = useTranslation("tasks");
  const { assignee } = useTaskWords();
  return (
    <Card component="article" padding="md" aria-label={task.title}>
      <Group justify="space-between" gap="sm">
        <Box flex="1 1 320px" miw={0} style={{ overflowWrap: "anywhere" }}>
          <Group gap="xs">
            <TextLink to="/tasks/$id" params={{ id: task.id }} fw={600} c="bright">
              {task.title}
            </TextLink>
            <TaskBadges task={task} />
          </Group>
          {task.description && <Text lineClamp={2}>{task.description}</Text>}
          <RecordChanges task={task} />
          <Group c="dimmed" fz="xs" style={{ gap: "2px 14px" }} mt={4}>
            {task.object && (
              <span>
                <RecordLink task={task} />
              </span>
            )}
            <span>
              {task.closed_at
                ? task.decided_by_name
                : t("for", { who: assignee(task.assigned_role, task.assigned_member) })}
            </span>
            <Time at={task.closed_at ?? task.created_at} />
            {task.due_at && !task.closed_at && (
              <span>
                {t("due")}: <Time at={task.due_at} />
              </span>
            )}
          </Group>
        </Box>
        <Decision task={task} />
      </Group>
    </Card>
  );
}
