import { Button, Grid, Stack } from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { periodInWords } from "@/features/workflows/words/text";
import {
  Details,
  Loaded,
  PageHeader,
  Section,
  TextLink,
  Time,
  usePathParams,
  useSession,
} from "@/kit";
import { Cancel, Reassign } from "./dialogs";
import { RecordLink, type Task, TaskBadges, useTaskWords } from "./facts";
import { asPeriod } from "./minutes";
import { History, Question, useTask } from "./TaskBody";

export default function TaskPage() {
  return <Loaded query={useTask(usePathParams().id)}>{(task) => <Shown task={task} />}</Loaded>;
}

function Shown({ task }: { task: Task }) {
  const { t } = useTranslation("tasks");
  const [dialog, setDialog] = useState<"reassign" | "cancelTask">();
  const close = () => setDialog(undefined);
  return (
    <>
      <PageHeader
        title={task.title}
        back={{ to: "/tasks", label: t("title") }}
        badge={<TaskBadges task={task} />}
        actions={
          task.can_decide &&
          (["reassign", "cancelTask"] as const).map((name) => (
            <Button key={name} variant="default" onClick={() => setDialog(name)}>
              {t(name)}
            </Button>
          ))
        }
      />
      <Grid>
        <Grid.Col span={{ base: 12, md: 7 }}>
          <Stack>
            <Section title={t(`statuses.${task.status}`)}>
              <Question task={task} />
            </Section>
            <Section title={t("history")}>
              <History id={task.id} />
            </Section>
          </Stack>
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 5 }}>
          <Section title={t("details")}>
            <Facts task={task} />
          </Section>
        </Grid.Col>
      </Grid>
      {dialog === "reassign" && <Reassign task={task} close={close} />}
      {dialog === "cancelTask" && <Cancel task={task} close={close} />}
    </>
  );
}

function Facts({ task }: { task: Task }) {
  const { t } = useTranslation("tasks");
  const { assignee } = useTaskWords();
  const { escalate_after_minutes: minutes, escalate_to_role: role, run_id: run } = task;
  const who = (role || task.escalate_to_member) && assignee(role, task.escalate_to_member);
  const grace = minutes && asPeriod(minutes);
  const ifLate =
    minutes != null &&
    !task.escalated_at &&
    t(who ? "escalates" : "expires", {
      who,
      period: grace && periodInWords(grace.duration, grace.unit),
      context: grace ? "later" : undefined,
    });
  const source =
    useSession().can("runs:read") && run ? (
      <TextLink to="/runs/$id" params={{ id: run }}>
        {task.source}
      </TextLink>
    ) : (
      task.source
    );
  return (
    <Details
      items={
        [
          [t("assignedTo"), assignee(task.assigned_role, task.assigned_member)],
          [t("record"), task.object && <RecordLink key="record" task={task} />],
          [t("priority"), t(`priorities.${task.priority}`)],
          [t("due"), task.due_at && <Time key="due" at={task.due_at} exact />],
          [t("ifLate"), ifLate],
          [t("source"), source],
          [t("callback"), task.callback_url ?? task.callback_connector],
          [t("correlation"), task.correlation_id],
        ].filter(([, value]) => value) as never
      }
    />
  );
}
