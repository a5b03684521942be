import { Paper, Stack, Switch } from "@mantine/core";
import { use, useMemo } from "react";
import { SchemaForm, type WidgetProps } from "@/kit";
import { type Json, locate } from "../model/document";
import { Surroundings } from "./StepWidget";

export const WAIT_A_DAY = { await_reply: true, timeout_duration: 24, timeout_unit: "hours" };

/** A message's `response_policy`. With none, some actions wait for a reply and others do not. */
export function ReplyWidget({ input, value, onChange, schema, path, form }: WidgetProps<Json>) {
  const around = use(Surroundings);
  const type = around && locate(around.doc, around.uid)?.card.action_type;
  const byDefault = Boolean(around?.definitions.actions[type ?? ""]?.response_policy_default);
  const waits = value ? value.await_reply !== false : byDefault;
  const inner = useMemo(() => ({ ...schema, nullable: false, "x-widget": undefined }), [schema]);
  const off = byDefault ? { await_reply: false } : undefined;
  return (
    <Stack gap="xs">
      <Switch
        label={input.label}
        disabled={input.disabled}
        checked={waits}
        onChange={({ target }) => onChange(target.checked ? WAIT_A_DAY : off)}
      />
      {waits && (
        <Paper withBorder p="sm">
          <SchemaForm
            {...form}
            schema={inner}
            omit={["await_reply"]}
            prefix={path}
            value={value ?? {}}
            onChange={onChange}
          />
        </Paper>
      )}
    </Stack>
  );
}
