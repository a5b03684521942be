import { $api, formatDate, formatNumber, type Schemas } from "@/kit";

export interface WorkflowProps {
  workflow: Schemas["Workflow"];
}

/** For a job, whose answer is asked for again until it has ended. */
export const whileRunning = ({ state }: { state: { data?: { status: string } } }) =>
  state.data?.status === "running" && 500;

export const useRehearsal = (id: string | undefined) =>
  $api.useQuery(
    "get",
    "/api/rehearsals/{id}",
    { params: { path: { id: id ?? "" } } },
    { enabled: Boolean(id), refetchInterval: whileRunning },
  );

export const useVersion = (key: string, version: number | null | undefined) =>
  $api.useQuery(
    "get",
    "/api/workflows/{key}/versions/{version}",
    { params: { path: { key, version: version ?? 0 } } },
    { enabled: Boolean(version) },
  );

/** A calendar day is the same day in every zone. */
export const dayInWords = (day: string) => formatDate(day, "date", "UTC");

export const percent = (share: number) =>
  formatNumber(share, { style: "percent", maximumFractionDigits: 1 });

export const sum = (amounts: number[]) => amounts.reduce((total, one) => total + one, 0);
