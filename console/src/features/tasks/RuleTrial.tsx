import { Alert, Stack, Text } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { TrialButton } from "@/features/records/forms/TrialButton";
import { api, Details, dataOf, type Schemas, serverText, Time } from "@/kit";
import { useTaskWords } from "./facts";

export function RuleTrial({ rule: { key, object } }: { rule: Schemas["DecisionRule"] }) {
  const { t } = useTranslation("tasks");
  const { assignee, label } = useTaskWords();
  const attempt = (body: Schemas["RecordTrial"]) =>
    dataOf(api.POST("/api/decision-rules/{key}/test", { params: { path: { key } }, body }));
  return (
    <TrialButton label={t("rules.test")} hint={t("rules.testHint")} {...{ object, attempt }}>
      {({ task, reason, events }) =>
        task ? (
          <Stack gap="xs" role="status">
            <Text fw={600}>{t("rules.wouldOpen")}</Text>
            <Details
              items={[
                [t("question"), task.title],
                [t("details"), task.description],
                [t("rules.options"), task.options.map(label).join(", ")],
                [t("assignedTo"), assignee(task.assigned_role, task.assigned_member)],
                [t("priority"), t(`priorities.${task.priority}`)],
                [t("due"), <Time key="due" at={task.due_at} exact />],
                task.escalates_at
                  ? [
                      t("rules.escalatesTo", {
                        who: assignee(task.escalate_to_role, task.escalate_to_member),
                      }),
                      <Time key="late" at={task.escalates_at} exact />,
                    ]
                  : [t("rules.expires"), <Time key="late" at={task.expires_at} exact />],
                [t("records:when"), events.map((one) => t(`records:events.${one}`)).join(", ")],
              ]}
            />
          </Stack>
        ) : (
          <Alert color="orange" title={t("rules.wouldNotOpen")}>
            {serverText(reason ?? "")}
          </Alert>
        )
      }
    </TrialButton>
  );
}
