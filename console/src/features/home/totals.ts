import { keepPreviousData } from "@tanstack/react-query";
import { $api, useSession } from "@/kit";

export const REFRESH = { refetchInterval: 15_000 };

export function useDeliveryTotals(days: number) {
  const options = { ...REFRESH, placeholderData: keepPreviousData };
  return $api.useQuery("get", "/api/totals/deliveries", { params: { query: { days } } }, options);
}

export function useRunTotals() {
  const enabled = useSession().can("runs:read");
  return $api.useQuery("get", "/api/totals/runs", {}, { ...REFRESH, enabled });
}

export const sum = <T>(items: T[], part: (item: T) => number) =>
  items.reduce((total, item) => total + part(item), 0);
