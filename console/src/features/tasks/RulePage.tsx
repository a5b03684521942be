import { Alert, PasswordInput, Stack, Text, TextInput } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { FormPage, keyFor, TrialButton } from "@/features/records/shortForms";
import { useDefinitions } from "@/features/workflows/definitions";
import {
  $api,
  api,
  Details,
  dataOf,
  Loaded,
  SchemaForm,
  type Schemas,
  Section,
  serverText,
  Time,
  useApiForm,
  useGo,
  usePathParams,
  useQueryParams,
  useSession,
} from "@/kit";
import { useTaskWords } from "./facts";

const PARTS = {
  question: ["title", "description", "options", "require_comment"],
  who: ["assigned_role", "assigned_member", "priority", "urgent_if", "notify"],
  deadline: ["due_in_minutes", "escalate_after_minutes", "escalate_to_role", "escalate_to_member"],
  afterwards: ["on_resolve_workflow"],
};

export default function RulePage() {
  const { key } = usePathParams();
  const path = { params: { path: { key } } };
  const rule = $api.useQuery("get", "/api/decision-rules/{key}", path, {
    enabled: !!key,
    gcTime: 0,
  });
  return key ? <Loaded query={rule}>{(data) => <RuleForm rule={data} />}</Loaded> : <RuleForm />;
}

function RuleForm({ rule }: { rule?: Schemas["DecisionRule"] }) {
  const { t } = useTranslation("tasks");
  const go = useGo();
  const [query] = useQueryParams();
  const readOnly = !useSession().can("rules:write");
  const schema = useDefinitions().data?.actions["task.create"]?.config_schema;
  const form = useApiForm({
    initialValues: {
      name: rule?.name ?? "",
      enabled: rule?.enabled ?? true,
      object: rule?.object ?? query.object ?? "",
      events: rule?.events ?? ["insert", "update"],
      conditions: rule?.conditions ?? [],
      task: rule?.task ?? {},
      callback: { url: "", ...rule?.callback } as Record<string, unknown>,
    },
    submit: ({ callback, task, ...values }) => {
      const changed = JSON.stringify(callback) !== JSON.stringify(rule?.callback);
      const body = {
        ...values,
        task: callback.url ? task : { ...task, callback_connector: undefined },
        callback: callback.url && changed ? callback : undefined,
      } as Schemas["RuleForm"];
      const params = { path: { key: rule?.key ?? keyFor(values.name) } };
      return dataOf(api.PUT("/api/decision-rules/{key}", { params, body }));
    },
    success: t("saved"),
    onSuccess: ({ key }) => rule || go("/rules/$key", { params: { key }, replace: true }),
  });
  return (
    <FormPage
      form={form}
      saved={rule}
      title={t("rules.new")}
      back={{ to: "/rules", label: t("rules.title") }}
      trial={rule && <RuleTrial rule={rule} />}
    >
      {(external) =>
        schema &&
        Object.entries(PARTS).map(([part, fields]) => (
          <Section key={part} title={t(`rules.${part}`)}>
            <Stack>
              <SchemaForm
                schema={schema}
                omit={Object.keys(schema.properties ?? {}).filter(
                  (name) => !fields.includes(name) || (external && name === "urgent_if"),
                )}
                value={form.values.task}
                onChange={(task) => form.setValues({ task })}
                faults={form.faults}
                prefix="task"
                disabled={readOnly}
              />
              {part === "afterwards" && (
                <>
                  <TextInput
                    label={t("rules.callbackUrl")}
                    description={t("rules.callbackHint")}
                    {...form.getInputProps("callback.url")}
                  />
                  <PasswordInput
                    label={t("rules.callbackSecret")}
                    autoComplete="new-password"
                    {...form.getInputProps("callback.secret")}
                    value={String(form.values.callback.secret ?? "")}
                  />
                </>
              )}
            </Stack>
          </Section>
        ))
      }
    </FormPage>
  );
}

function RuleTrial({ rule: { key, object } }: { rule: Schemas["DecisionRule"] }) {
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
