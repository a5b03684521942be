import { NativeSelect, Stack, Text } from "@mantine/core";
import { type ReactNode, Suspense } from "react";
import { useTranslation } from "react-i18next";
import { serverText, useSession } from "@/kit";
import type { Definitions } from "../definitions";
import { ActionIconTile } from "../graph/icons";
import { type Card, type Position, storedDocument } from "../model/document";
import { configure } from "../model/edits";
import { withCard } from "../model/steps";
import { SidePanel } from "../SidePanel";
import { useVariablesAt, Variables } from "../widgets/names";
import { Surroundings } from "../widgets/StepWidget";
import { actionTitle } from "../words/cards";
import { lookOf } from "../words/looks";
import { ConfigForm, ProblemNotes } from "./ConfigForm";
import type { Draft } from "./draft";
import type { Problem } from "./problems";
import { WaitPreview } from "./WaitPreview";

export interface PanelProps {
  draft: Draft;
  definitions: Definitions;
  problems: Problem[];
  disabled: boolean;
  onClose: () => void;
}

export function CardPanel(props: PanelProps & { at: Position & { card: Card }; tools: ReactNode }) {
  const { draft, definitions, problems, disabled, at, tools, onClose } = props;
  const { t } = useTranslation("workflows");
  const { can } = useSession();
  const { card, step, index } = at;
  const { uid, action_type: type, config } = card;
  const definition = definitions.actions[type];
  const { Preview } = lookOf(type);
  const variables = useVariablesAt(
    () => ({ document: storedDocument(draft.doc), step, action: index }),
    [uid, step, index, config.event],
  );
  const onError = definition && !definition.is_terminal && definition.ui_category !== "time" && (
    <NativeSelect
      label={t("form.onError")}
      disabled={disabled}
      data={["pause", "continue"].map((value) => ({ value, label: t(`form.${value}`) }))}
      value={card.on_error ?? definition.on_error}
      onChange={({ target }) => {
        const on_error =
          target.value === definition.on_error ? undefined : (target.value as Card["on_error"]);
        draft.edit((doc) => withCard(doc, uid, (one) => ({ ...one, on_error })));
      }}
    />
  );
  return (
    <SidePanel
      title={actionTitle(type, definitions)}
      icon={<ActionIconTile {...{ type, definitions }} size={28} />}
      {...{ tools, onClose }}
    >
      {definition ? (
        <Variables value={variables}>
          <Surroundings value={{ doc: draft.doc, definitions, uid }}>
            <Stack>
              <Text c="dimmed">{serverText(definition.description).replaceAll("`", "")}</Text>
              <ConfigForm
                {...{ type, problems, disabled }}
                schema={definition.config_schema}
                value={config}
                onChange={(next) =>
                  draft.edit((doc) => configure(doc, definitions.actions, uid, next), uid)
                }
                more={onError}
              />
              {definition.ui_category === "time" && can("subscribers:read") && (
                <WaitPreview card={card} />
              )}
              <Suspense>
                {Preview && (
                  <Preview config={config} workflowKey={draft.state.saved.workflow.key} />
                )}
              </Suspense>
            </Stack>
          </Surroundings>
        </Variables>
      ) : (
        <ProblemNotes problems={problems} />
      )}
    </SidePanel>
  );
}
