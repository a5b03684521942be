import { Box } from "@mantine/core";
import type { Doc } from "../model/document";
import { Variables } from "../widgets/names";
import type { PanelProps } from "./CardPanel";
import { ConfigForm } from "./ConfigForm";
import { SETTINGS } from "./problems";
import { useStartingVariables } from "./TriggerPanel";

/** The workflow's own fields, whichever the server's schema has. */
export function Settings({ draft, definitions, problems, disabled }: Omit<PanelProps, "onClose">) {
  const { trigger: _trigger, steps: _steps, ...fields } = draft.doc;
  return (
    <Box maw={640}>
      <Variables value={useStartingVariables(draft)}>
        <ConfigForm
          type={SETTINGS}
          {...{ problems, disabled }}
          schema={definitions.document}
          omit={["format", "trigger", "steps"]}
          value={fields}
          onChange={(next) =>
            draft.edit(({ trigger, steps }): Doc => ({ ...next, trigger, steps }), SETTINGS)
          }
        />
      </Variables>
    </Box>
  );
}
