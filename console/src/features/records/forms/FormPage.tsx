import { Alert, Checkbox, Group, Stack, Switch, TextInput } from "@mantine/core";
import type { ComponentProps, ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useDefinitions } from "@/features/workflows/definitions";
import { FilterBuilder } from "@/features/workflows/widgets/FilterBuilder";
import { useVariablesAt, Variables } from "@/features/workflows/widgets/names";
import {
  ButtonLink,
  type Fault,
  Form,
  faultAt,
  PageHeader,
  Section,
  serverText,
  useSession,
} from "@/kit";
import ObjectWidget, { useObjects } from "../ObjectWidget";
import type { Saved, Shared } from "./form";

const RECORD_EVENTS = ["insert", "update", "delete"];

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
  /** A further choice, shown when updates are among the events. */
  onUpdates?: ReactNode;
  children: (external: boolean) => ReactNode;
}

export function FormPage({
  form,
  saved,
  title,
  back,
  trial,
  ownEvents,
  onUpdates,
  children,
}: PageProps) {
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
                <Group mt={6} style={{ gap: "8px 20px" }}>
                  {offered.map((one) => (
                    <Checkbox key={one} value={one} label={t(`events.${one}`)} />
                  ))}
                </Group>
              </Checkbox.Group>
              {events.includes("update") && !external && onUpdates}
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
