import { Checkbox, PasswordInput, Stack, TextInput } from "@mantine/core";
import { type ComponentProps, useMemo } from "react";
import { useTranslation } from "react-i18next";
import { FormPage } from "@/features/records/forms/FormPage";
import { keyFor } from "@/features/records/forms/form";
import { NewSecret } from "@/features/records/forms/NewSecret";
import { useDefinitions } from "@/features/workflows/definitions";
import {
  $api,
  api,
  dataOf,
  Loaded,
  SchemaForm,
  type Schemas,
  Section,
  useApiForm,
  useGo,
  usePathParams,
  useQueryParams,
  useSession,
} from "@/kit";
import { Deadline } from "./Deadline";
import { RuleTrial } from "./RuleTrial";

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
  const form = useApiForm({
    initialValues: {
      name: rule?.name ?? "",
      enabled: rule?.enabled ?? true,
      object: rule?.object ?? query.object ?? "",
      events: rule?.events ?? ["insert", "update"],
      conditions: rule?.conditions ?? [],
      updates: rule?.updates ?? "relevant",
      task: rule?.task ?? {},
      callback: { url: "", ...rule?.callback } as Record<string, unknown>,
    },
    submit: ({ callback, task, ...values }) => {
      const changed = JSON.stringify(callback) !== JSON.stringify(rule?.callback);
      const body = {
        ...values,
        task: callback.url || !rule?.callback ? task : { ...task, callback_connector: undefined },
        callback: callback.url && changed ? callback : undefined,
      } as Schemas["RuleForm"];
      const params = { path: { key: rule?.key ?? keyFor(values.name) } };
      return dataOf(api.PUT("/api/decision-rules/{key}", { params, body }));
    },
    success: t("saved"),
    onSuccess: ({ key }) => rule || go("/rules/$key", { params: { key }, replace: true }),
  });
  const { task, updates, callback } = form.values;
  const setTask = (changed: typeof task) => form.setValues({ task: changed });
  const fields = (names: string[]) => (
    <TaskFields
      key={names.join()}
      names={names}
      value={task}
      onChange={setTask}
      faults={form.faults}
    />
  );
  return (
    <FormPage
      form={form}
      saved={rule}
      title={t("rules.new")}
      back={{ to: "/rules", label: t("rules.title") }}
      trial={rule && <RuleTrial rule={rule} />}
      onUpdates={
        <Checkbox
          label={t("rules.relevant")}
          description={t("rules.relevantHint")}
          checked={updates === "relevant"}
          onChange={({ target }) =>
            form.setValues({ updates: target.checked ? "relevant" : "all" })
          }
        />
      }
    >
      {(external) => (
        <>
          <Section title={t("rules.question")}>
            {fields(["title", "description", "options", "require_comment"])}
          </Section>
          <Section title={t("rules.who")}>
            {fields([
              "assigned_role",
              "assigned_member",
              "notify",
              "priority",
              ...(external ? [] : ["urgent_if"]),
            ])}
          </Section>
          <Section title={t("rules.deadline")}>
            <Stack>
              <Deadline task={task} onChange={setTask} fields={fields} />
            </Stack>
          </Section>
          <Section title={t("rules.afterwards")}>
            <Stack>
              <TextInput
                label={t("rules.callbackUrl")}
                description={t("rules.callbackHint")}
                {...form.getInputProps("callback.url")}
              />
              <PasswordInput
                label={t("rules.callbackSecret")}
                description={t("rules.callbackSecretHint")}
                autoComplete="new-password"
                {...form.getInputProps("callback.secret")}
                value={String(callback.secret ?? "")}
              />
              <NewSecret
                secret={callback.secret}
                onChange={(secret) => form.setValues({ callback: { ...callback, secret } })}
              />
              {fields(["on_resolve_workflow"])}
            </Stack>
          </Section>
        </>
      )}
    </FormPage>
  );
}

type FieldsProps = { names: string[] } & Omit<ComponentProps<typeof SchemaForm>, "schema">;

/** Some of the fields of `task.create`, in the order named. */
function TaskFields({ names, ...props }: FieldsProps) {
  const whole = useDefinitions().data?.actions["task.create"]?.config_schema;
  const wanted = names.join();
  const schema = useMemo(() => {
    const properties = wanted.split(",").map((name) => [name, whole?.properties?.[name]]);
    return whole && { ...whole, properties: Object.fromEntries(properties) };
  }, [whole, wanted]);
  const disabled = !useSession().can("rules:write");
  return schema && <SchemaForm {...props} {...{ schema, disabled }} prefix="task" />;
}
