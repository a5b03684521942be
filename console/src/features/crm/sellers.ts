import { $api } from "@/kit";

/** The members who can be given people, as the options of a drop-down list. */
export function useSellers() {
  const members = $api.useQuery("get", "/api/members", { params: { query: { limit: 1000 } } });
  const active = members.data?.items.filter((member) => member.active) ?? [];
  return active.map((member) => ({ value: member.email, label: member.name }));
}
