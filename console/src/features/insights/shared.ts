import type { Audience } from "@/features/workflows/widgets/AudiencePicker";
import { $api, api, dataOf, formatDate, formatNumber, type Schemas } from "@/kit";

export interface WorkflowProps {
  workflow: Schemas["Workflow"];
}

/** For a job, whose answer is asked for again until it has ended. */
export const whileRunning = ({ state }: { state: { data?: { status: string } } }) =>
  state.data?.status === "running" && 500;

export const rehearse = (key: string, body: Schemas["RehearsalPlan"]) =>
  dataOf(api.POST("/api/workflows/{key}/rehearsals", { params: { path: { key } }, body }));

export const scheduledAudience = ({ draft }: Schemas["Workflow"]) =>
  (draft.trigger as { audience?: Audience } | undefined)?.audience ?? undefined;

export const useRehearsal = (id: string | undefined) =>
  $api.useQuery(
    "get",
    "/api/rehearsals/{id}",
    { params: { path: { id: id ?? "" } } },
    { enabled: Boolean(id), refetchInterval: whileRunning },
  );

/** A calendar day is the same day in every zone. */
export const dayInWords = (day: string) => formatDate(day, "date", "UTC");

export const percent = (share: number) =>
  formatNumber(share, { style: "percent", maximumFractionDigits: 1 });

export const sum = (amounts: number[]) => amounts.reduce((total, one) => total + one, 0);
