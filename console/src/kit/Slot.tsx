import { type ReactNode, Suspense } from "react";
import { registry } from "@/app/registry";
import { useSession } from "@/app/session";

/** What features have added to a slot, as far as this member may see it. */
export function useSlot(name: string) {
  const { allows } = useSession();
  return registry.slots.filter((one) => one.slot === name && allows(one));
}

interface SlotProps {
  name: string;
  props?: Record<string, unknown>;
  /** Shows only the contributions with this id. */
  id?: string;
  /** Shown when there are none. */
  fallback?: ReactNode;
}

export function Slot({ name, props, id, fallback }: SlotProps) {
  const shown = useSlot(name).filter((one) => id === undefined || one.id === id);
  if (!shown.length) return fallback;
  return shown.map(({ Component }, index) => (
    <Suspense key={`${id}${index}`}>
      <Component {...props} />
    </Suspense>
  ));
}
