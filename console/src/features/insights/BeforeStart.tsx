import type { Audience } from "@/features/workflows/widgets/AudiencePicker";
import { Offer } from "./Offer";
import { rehearse, type WorkflowProps } from "./shared";

interface Props extends WorkflowProps {
  audience: Audience | undefined;
  data: Record<string, unknown>;
  count: number | undefined;
  onClose: () => void;
}

export default function BeforeStart({ workflow, audience, data, count, onClose }: Props) {
  const plan = { audience, data, version: workflow.version };
  return (
    <Offer
      key={JSON.stringify(plan)}
      count={count}
      rehearse={() => rehearse(workflow.key, plan)}
      workflow={workflow.key}
      onLeave={onClose}
    />
  );
}
