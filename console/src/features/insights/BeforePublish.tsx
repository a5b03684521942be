import { $api } from "@/kit";
import { Offer } from "./Offer";
import { rehearse, scheduledAudience, type WorkflowProps } from "./shared";

/** Publishing a schedule is what starts it for its audience. */
export default function BeforePublish({ workflow }: WorkflowProps) {
  const audience = scheduledAudience(workflow);
  const size = $api.useQuery(
    "post",
    "/api/drafts/audience",
    { body: { audience: audience ?? {} } },
    { enabled: Boolean(audience), gcTime: 0 },
  );
  return <Offer count={size.data?.count} rehearse={() => rehearse(workflow.key, { audience })} />;
}
