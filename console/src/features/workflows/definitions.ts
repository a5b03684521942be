import { useQuery } from "@tanstack/react-query";
import { api, dataOf, type Schemas } from "@/kit";
import type { Schema } from "./model/registry";

type WithSchema<T> = Omit<T, "config_schema"> & { config_schema: Schema };
export type ActionDefinition = WithSchema<Schemas["ActionDefinition"]>;
export type TriggerDefinition = WithSchema<Schemas["TriggerDefinition"]>;
export type Preset = Schemas["ActionPreset"];

export interface Definitions {
  actions: Record<string, ActionDefinition | undefined>;
  triggers: Record<string, TriggerDefinition | undefined>;
  presets: Preset[];
  triggerPresets: Schemas["TriggerPreset"][];
  document: Schema;
}

async function load(): Promise<Definitions> {
  const [actions, triggers, presets, triggerPresets, document] = await Promise.all([
    dataOf(api.GET("/api/workflows/action-schemas")),
    dataOf(api.GET("/api/workflows/trigger-schemas")),
    dataOf(api.GET("/api/workflows/action-presets")),
    dataOf(api.GET("/api/workflows/trigger-presets")),
    dataOf(api.GET("/api/drafts/schema")),
  ]);
  return {
    actions: Object.fromEntries(actions.items.map((one) => [one.action_type, one])),
    triggers: Object.fromEntries(triggers.items.map((one) => [one.type, one])),
    presets: presets.items,
    triggerPresets: triggerPresets.items,
    document,
  };
}

/** The server's registry of actions and triggers, which changes only when Rumbo is upgraded. */
export const useDefinitions = () =>
  useQuery({ queryKey: ["definitions"], queryFn: load, staleTime: "static", gcTime: Infinity });
