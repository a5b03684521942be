/** What the screens of decision rules and of webhook subscriptions share. */

import {
  Alert,
  Autocomplete,
  Button,
  Checkbox,
  Group,
  Modal,
  Stack,
  Switch,
  Text,
  TextInput,
} from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Plus } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useDefinitions } from "@/features/workflows/definitions";
import { FilterBuilder } from "@/features/workflows/widgets/FilterBuilder";
import { useVariablesAt, Variables } from "@/features/workflows/widgets/names";
import { filterInWords } from "@/features/workflows/words/text";
import {
  $api,
  api,
  ButtonLink,
  type Column,
  type Fault,
  Form,
  faultAt,
  PageHeader,
  type Schemas,
  Section,
  serverText,
  TextLink,
  useAction,
  useApiForm,
  useSession,
} from "@/kit";
import ObjectWidget, { useObjects } from "./ObjectWidget";

interface Shared {
  name: string;
  enabled: boolean;
  /** Null stands for Rumbo's own events. */
  object: string | null;
  events: string[];
  conditions: unknown[];
}
type Saved = Shared & { key: string; warnings: Fault[] };

const RECORD_EVENTS = ["insert", "update", "delete"];

/** With a random ending, so that a new one never replaces another of the same name. */
export function keyFor(name: string) {
  const words = name
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  return [
    ...(words ?? []).join("-").slice(0, 60).split("-"),
    Math.random().toString(36).slice(2, 6),
  ]
    .filter(Boolean)
    .join("-");
}

export function NewFormButton({
  to,
  label,
  object,
}: {
  to: string;
  label: string;
  object?: string;
}) {
  if (!useSession().can("rules:write")) return null;
  return (
    <ButtonLink to={to} search={{ object }} leftSection={<Plus size={15} />}>
      {label}
    </ButtonLink>
  );
}

/** The name, what it watches, and its switch. */
export function useFormColumns(to: string): Column<Saved>[] {
  const { t } = useTranslation("records");
  const { can } = useSession();
  const toggle = useAction(({ key, enabled }: Saved) =>
    api.POST(`/api/workflows/{key}/${enabled ? "disable" : "enable"}`, {
      params: { path: { key } },
    }),
  );
  return [
    {
      header: t("name"),
      cell: ({ key, name }) => (
        <TextLink to={to} params={{ key }} fw={500}>
          {name}
        </TextLink>
      ),
    },
    {
      header: t("when"),
      cell: ({ object, events, conditions }) => (
        <>
          {object && `${object}: `}
          {events.map((name) => t(`events.${name}`)).join(", ")}
          {conditions.length > 0 && (
            <Text c="dimmed" size="xs">
              {filterInWords(conditions)}
            </Text>
          )}
        </>
      ),
    },
    {
      header: t("enabled"),
      width: 100,
      cell: (form) => (
        <Switch
          aria-label={`${t("enabled")}: ${form.name}`}
          checked={form.enabled}
          disabled={!can("workflows:publish")}
          onChange={() => toggle.mutate(form)}
        />
      ),
    },
  ];
}

interface PageProps {
  form: ComponentProps<typeof Form>["form"] & {
    values: Shared;
    faults: readonly Fault[];
    setValues: (values: never) => void;
  };
  saved?: Saved;
  title: string;
  back: { to: string; label: string };
  trial: ReactNode;
  /** Whether Rumbo's own events are on offer. */
  ownEvents?: boolean;
  children: (external: boolean) => ReactNode;
}

export function FormPage({ form, saved, title, back, trial, ownEvents, children }: PageProps) {
  const { t } = useTranslation("records");
  const { can } = useSession();
  const { name, enabled, object, events, conditions } = form.values;
  const set = (values: Partial<Shared>) => form.setValues(values as never);
  const own = object === null;
  const trigger = own
    ? { type: "rumbo.event", events: ["task.resolved"] }
    : { type: "record", object: object || "new" };
  const variables = useVariablesAt(() => ({ document: { trigger } }), trigger);
  const external = useObjects().objects.some((one) => one.key === object && one.external);
  const ownSchema = useDefinitions().data?.triggers["rumbo.event"]?.config_schema;
  const offered = own
    ? (ownSchema?.properties?.events.items?.enum ?? []).map(String)
    : RECORD_EVENTS;
  const error = (path: string) => faultAt(form.faults, path);
  return (
    <Variables value={variables}>
      <PageHeader
        title={saved?.name ?? title}
        back={back}
        actions={
          saved && (
            <>
              <ButtonLink to="/workflows/$key" params={{ key: saved.key }} variant="default">
                {t("openWorkflow")}
              </ButtonLink>
              {can("rules:write") && trial}
            </>
          )
        }
      />
      <Stack maw={760}>
        {Boolean(saved?.warnings.length) && (
          <Alert color="orange" role="status" title={t("warnings")}>
            {saved?.warnings.map(({ path, message }) => (
              <div key={path + message}>{serverText(message)}</div>
            ))}
          </Alert>
        )}
        <Form form={form} readOnly={!can("rules:write")}>
          <Section
            title={t("when")}
            actions={
              <Switch
                label={t("enabled")}
                checked={enabled}
                onChange={({ target }) => set({ enabled: target.checked })}
              />
            }
          >
            <Stack>
              <TextInput
                required
                label={t("name")}
                value={name}
                error={error("name")}
                onChange={({ target }) => set({ name: target.value })}
              />
              {ownEvents && (
                <Switch
                  label={t("ownEvents")}
                  checked={own}
                  onChange={() => set({ object: own ? "" : null, events: [], conditions: [] })}
                />
              )}
              {!own && (
                <ObjectWidget
                  input={{ label: t("object"), withAsterisk: true, error: error("object") }}
                  value={object}
                  onChange={(chosen) => set({ object: chosen ?? "" })}
                />
              )}
              <Checkbox.Group
                label={t("eventsLabel")}
                withAsterisk
                value={events}
                error={error("events")}
                onChange={(chosen) => set({ events: chosen })}
              >
                <Group mt={6} gap="xs md">
                  {offered.map((one) => (
                    <Checkbox key={one} value={one} label={t(`events.${one}`)} />
                  ))}
                </Group>
              </Checkbox.Group>
              <FilterBuilder
                label={t("onlyIf")}
                description={external && t("noCondition")}
                disabled={external && !conditions.length}
                value={conditions}
                faults={form.faults}
                onChange={(changed) => set({ conditions: changed })}
              />
            </Stack>
          </Section>
          {children(external)}
        </Form>
      </Stack>
    </Variables>
  );
}

interface TrialProps<Result> {
  label: string;
  hint: string;
  object: string | null;
  attempt: (body: Schemas["RecordTrial"]) => Promise<Result>;
  children: (result: Result) => ReactNode;
}

/** Asks for a record, and shows what came of trying the saved form on it. */
export function TrialButton<Result>({
  label,
  hint,
  object,
  attempt,
  children,
}: TrialProps<Result>) {
  const { t } = useTranslation("records");
  const [opened, { open, close }] = useDisclosure();
  const [result, setResult] = useState<Result>();
  const recent = $api.useQuery(
    "get",
    "/api/objects/{object}/records",
    { params: { path: { object: object ?? "" }, query: { limit: 8 } } },
    { enabled: opened && Boolean(object) },
  );
  const form = useApiForm({
    initialValues: { record_id: "" },
    submit: ({ record_id }) => {
      setResult(undefined);
      return attempt({ record_id: record_id || null });
    },
    onSuccess: setResult,
  });
  return (
    <>
      <Button variant="default" onClick={open}>
        {label}
      </Button>
      <Modal opened={opened} onClose={close} title={label}>
        <Form form={form} submitLabel={t("test")}>
          <Text c="dimmed">{hint}</Text>
          {object && (
            <Autocomplete
              required
              label={t("recordId")}
              data={recent.data?.items.map(({ id }) => id)}
              {...form.getInputProps("record_id")}
            />
          )}
          {result !== undefined && children(result)}
        </Form>
      </Modal>
    </>
  );
}
