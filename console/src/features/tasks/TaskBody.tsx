import { Stack, Text, Textarea, Timeline } from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { $api, Loaded, serverText, Time } from "@/kit";
import { Decision } from "./Decision";
import { RecordChanges, type Task, useTaskWords } from "./facts";

const HANDOVERS = ["created", "reassigned", "escalated"];

export const useTask = (id: string) =>
  $api.useQuery(
    "get",
    "/api/tasks/{id}",
    { params: { path: { id } } },
    { refetchInterval: 15_000 },
  );

/** The question, with room for a comment and the buttons. */
export function Question({ task }: { task: Task }) {
  const { t } = useTranslation("tasks");
  const { outcome } = useTaskWords();
  const [comment, setComment] = useState("");
  return (
    <Stack gap="sm" style={{ overflowWrap: "anywhere" }}>
      {task.description && <Text style={{ whiteSpace: "pre-wrap" }}>{task.description}</Text>}
      <RecordChanges task={task} />
      {task.can_decide && (
        <Textarea
          label={t("comment")}
          withAsterisk={task.require_comment}
          maxLength={4000}
          value={comment}
          onChange={({ target }) => setComment(target.value)}
        />
      )}
      {task.status === "pending" && !task.can_decide && <Text c="dimmed">{t("notYours")}</Text>}
      {task.closed_at && task.decided_by_name && (
        <Text fw={600}>{[outcome(task), task.decided_by_name].filter(Boolean).join(" · ")}</Text>
      )}
      {task.comment && <Text fs="italic">“{task.comment}”</Text>}
      <Decision task={task} comment={comment} />
    </Stack>
  );
}

export function History({ id }: { id: string }) {
  const { t } = useTranslation("tasks");
  const { outcome } = useTaskWords();
  const explain = (task: Task, action: string, detail: string) => {
    if (action === "resolved") return outcome(task);
    return HANDOVERS.includes(action) ? t("for", { who: serverText(detail) }) : serverText(detail);
  };
  return (
    <Loaded query={useTask(id)}>
      {(task) => (
        <Timeline bulletSize={12} lineWidth={2} active={task.log.length}>
          {task.log.map(({ action, actor, detail, comment, at }, index) => (
            <Timeline.Item key={index} title={t(`log.${action}`)}>
              {detail && (
                <Text style={{ overflowWrap: "anywhere" }}>{explain(task, action, detail)}</Text>
              )}
              {comment && <Text fs="italic">“{comment}”</Text>}
              <Text c="dimmed" size="xs">
                {actor !== "system" && `${actor} · `}
                <Time at={at} exact />
              </Text>
            </Timeline.Item>
          ))}
        </Timeline>
      )}
    </Loaded>
  );
}
