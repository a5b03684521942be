import { Button, Group, Modal, Text, Textarea } from "@mantine/core";
import { useInterval } from "@mantine/hooks";
import { Undo2 } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { api, Form, queryClient, useAction, useApiForm } from "@/kit";
import { type Task, useTaskWords } from "./facts";

type Option = Task["options"][number];

const resolve = ({ id }: Task, option: Option, comment?: string) =>
  api.POST("/api/tasks/{id}/resolve", {
    params: { path: { id } },
    body: { outcome: option.id, comment },
  });

/** A task's options or, in the minute after one is chosen, the way back. */
export function Decision({ task, comment }: { task: Task; comment?: string }) {
  const { label } = useTaskWords();
  const [asking, setAsking] = useState<Option>();
  // If someone else was first, the row must show that too.
  const choose = useAction((option: Option) =>
    resolve(task, option, comment).catch((error) => {
      void queryClient.invalidateQueries();
      throw error;
    }),
  );
  if (task.status === "applying") return <Countdown task={task} />;
  if (!task.can_decide) return null;
  const lacksComment = (option: Option) =>
    (task.require_comment || option.require_comment) && !comment?.trim();
  return (
    <Group gap="xs">
      {task.options.map((option, index) => (
        <Button
          key={option.id}
          variant={index ? "default" : "filled"}
          disabled={choose.isPending}
          onClick={() => (lacksComment(option) ? setAsking(option) : choose.mutate(option))}
        >
          {label(option)}
        </Button>
      ))}
      {asking && <AskForComment task={task} option={asking} close={() => setAsking(undefined)} />}
    </Group>
  );
}

function AskForComment({ task, option, close }: { task: Task; option: Option; close: () => void }) {
  const { t } = useTranslation("tasks");
  const { label } = useTaskWords();
  const form = useApiForm({
    initialValues: { comment: "" },
    submit: ({ comment }) => resolve(task, option, comment),
    onSuccess: close,
  });
  return (
    <Modal opened onClose={close} title={task.title}>
      <Form form={form} onCancel={close} submitLabel={label(option)}>
        <Textarea
          data-autofocus
          required
          rows={3}
          label={t("comment")}
          {...form.getInputProps("comment")}
        />
      </Form>
    </Modal>
  );
}

function Countdown({ task }: { task: Task }) {
  const { t } = useTranslation("tasks");
  const { outcome } = useTaskWords();
  // Counted from the server's figure: the device's clock may be wrong.
  const ends = useMemo(() => Date.now() + (task.undo_seconds ?? 0) * 1000, [task.undo_seconds]);
  const [, tick] = useState(0);
  useInterval(() => tick(Date.now()), 250, { autoInvoke: true });
  const seconds = Math.max(Math.ceil((ends - Date.now()) / 1000), 0);
  useEffect(() => {
    const timer = setTimeout(() => queryClient.invalidateQueries(), ends - Date.now() + 1500);
    return () => clearTimeout(timer);
  }, [ends]);
  const undo = useAction(() =>
    api.POST("/api/tasks/{id}/undo", { params: { path: { id: task.id } } }),
  );
  return (
    <Group gap="sm">
      <div>
        <Text fw={600} role="status">
          {outcome(task)} · {task.decided_by_name}
        </Text>
        <Text c="dimmed" size="xs" role="timer">
          {seconds ? t("appliesIn", { seconds }) : t("statuses.applying")}
        </Text>
      </div>
      {task.can_undo && seconds > 0 && (
        <Button
          variant="default"
          leftSection={<Undo2 size={15} />}
          loading={undo.isPending}
          onClick={() => undo.mutate()}
        >
          {t("undo")}
        </Button>
      )}
    </Group>
  );
}
