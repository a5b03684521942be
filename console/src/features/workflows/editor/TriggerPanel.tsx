import { Stack } from "@mantine/core";
import { Suspense } from "react";
import { useTranslation } from "react-i18next";
import { TriggerIcon } from "../graph/icons";
import { TRIGGER } from "../model/document";
import { SidePanel } from "../SidePanel";
import { TriggerSelect } from "../TriggerSelect";
import { useVariablesAt, Variables } from "../widgets/names";
import { lookOf } from "../words/looks";
import type { PanelProps } from "./CardPanel";
import { ConfigForm, ProblemNotes } from "./ConfigForm";
import type { Draft } from "./draft";

export function useStartingVariables({ doc: { trigger } }: Draft) {
  const { conditions: _, ...rest } = trigger;
  return useVariablesAt(() => ({ document: { trigger: rest } }), rest);
}

export function TriggerPanel({ draft, definitions, problems, disabled, onClose }: PanelProps) {
  const { t } = useTranslation("workflows");
  const { type, ...config } = draft.doc.trigger;
  const given = definitions.triggers[type]?.config_schema;
  const { Preview } = lookOf(`trigger:${type}`);
  return (
    <SidePanel title={t("trigger.title")} icon={<TriggerIcon size={28} />} onClose={onClose}>
      <Variables value={useStartingVariables(draft)}>
        <Stack>
          <TriggerSelect
            {...{ definitions, disabled }}
            type={type}
            onChange={(beginning) => draft.edit((doc) => ({ ...doc, ...beginning }))}
          />
          {given ? (
            <ConfigForm
              key={type}
              type={`trigger:${type}`}
              {...{ problems, disabled }}
              schema={given}
              value={config}
              onChange={(next) =>
                draft.edit((doc) => ({ ...doc, trigger: { type, ...next } }), TRIGGER)
              }
            />
          ) : (
            <ProblemNotes problems={problems} />
          )}
          <Suspense>
            {Preview && (
              <Preview config={draft.doc.trigger} workflowKey={draft.state.saved.workflow.key} />
            )}
          </Suspense>
        </Stack>
      </Variables>
    </SidePanel>
  );
}
