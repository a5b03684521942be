import { Alert, Badge } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { shown } from "@/features/records/values";
import { type Schemas, StatusBadge, SubscriberLink, TextLink, useSession } from "@/kit";

export type Task = Schemas["TaskSummary"];

const OUTCOME_COLORS: Record<string, string> = { approve: "green", reject: "red" };

export function useTaskWords() {
  const { t } = useTranslation("tasks");
  /** Only the default options are translated; others are their author's words. */
  const label = (option: { label: string }) =>
    ["Approve", "Reject"].includes(option.label) ? t(`options.${option.label}`) : option.label;
  return {
    label,
    outcome: (task: Task) =>
      label(task.options.find(({ id }) => id === task.outcome) ?? { label: "" }),
    assignee: (role: string | null, member: string | null) =>
      role && member ? t("memberInRole", { role, member }) : (member ?? role ?? t("anyone")),
  };
}

export function TaskBadges({ task }: { task: Task }) {
  const { t } = useTranslation("tasks");
  const { outcome } = useTaskWords();
  if (task.status === "resolved")
    return <Badge color={OUTCOME_COLORS[task.outcome ?? ""] ?? "brand"}>{outcome(task)}</Badge>;
  if (task.closed_at) return <StatusBadge status={task.status} />;
  return (
    <>
      {task.priority > 0 && (
        <Badge color={task.priority === 2 ? "red" : "orange"}>
          {t(`priorities.${task.priority}`)}
        </Badge>
      )}
      {task.overdue && <Badge color="red">{t("overdue")}</Badge>}
      {task.escalated_at && <Badge color="violet">{t("log.escalated")}</Badge>}
    </>
  );
}

/** What the question says of its record that is no longer so. */
export function RecordChanges({ task: { record_changes: changes } }: { task: Task }) {
  const { t } = useTranslation("tasks");
  if (!changes) return null;
  return (
    <Alert color="orange" role="note" p="xs" my={6} title={t("changed")}>
      {Object.entries(changes).map(([field, { before, after }]) => (
        <div key={field}>
          {field}: {shown(before)} → <b>{shown(after)}</b>
        </div>
      ))}
    </Alert>
  );
}

export function RecordLink({ task: { object, record_id: id } }: { task: Task }) {
  const { can } = useSession();
  if (!object || !id) return object;
  if (object === "subscriber") return can("subscribers:read") ? <SubscriberLink id={id} /> : id;
  if (!can("records:read")) return `${object} ${id}`;
  return (
    <TextLink to="/objects/$object/$id" params={{ object, id }}>
      {object} {id}
    </TextLink>
  );
}
