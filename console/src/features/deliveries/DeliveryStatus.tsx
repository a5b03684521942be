import { StatusBadge } from "@/kit";

/** The API's `failed` will be tried again, and its `dead` is what people call failed. */
export function DeliveryStatus({ status }: { status: string }) {
  return <StatusBadge status={status === "failed" ? "retrying" : status} />;
}
