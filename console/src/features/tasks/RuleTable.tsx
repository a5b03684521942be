import { Gavel } from "lucide-react";
import { useTranslation } from "react-i18next";
import { NewFormButton, useFormColumns } from "@/features/records/forms/list";
import { PagedTable } from "@/kit";
import { useTaskWords } from "./facts";

export default function RuleTable({ object }: { object?: string }) {
  const { t } = useTranslation("tasks");
  const { assignee } = useTaskWords();
  const [name, when, enabled] = useFormColumns("/rules/$key");
  return (
    <PagedTable
      label={t("rules.title")}
      path="/api/decision-rules"
      query={{ object }}
      columns={[
        name,
        when,
        {
          header: t("assignedTo"),
          cell: ({ task }) =>
            assignee(task.assigned_role as string | null, task.assigned_member as string | null),
        },
        enabled,
      ]}
      empty={{
        icon: Gavel,
        title: t("rules.none"),
        description: t("rules.example"),
        action: object && <NewFormButton to="/new-rule" label={t("rules.new")} object={object} />,
      }}
    />
  );
}
