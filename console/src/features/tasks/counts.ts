import { $api } from "@/api/client";

export const useCounts = () =>
  $api.useQuery("get", "/api/task-counts", {}, { refetchInterval: 15_000 }).data;

/** What waits for this member: their own tasks, their roles', and those open to anyone. */
export function useMyCount() {
  const counts = useCounts();
  return counts && counts.mine + counts.roles + counts.anyone;
}
