import { useSessionStorage } from "@mantine/hooks";
import { useSession } from "@/kit";

/** The subscriber whom previews are for. The choice holds from card to card. */
export function useSampleSubscriber() {
  const key = `rumbo.sample.${useSession().project.id}`;
  return useSessionStorage<string | null>({
    key,
    defaultValue: null,
    getInitialValueInEffect: false,
  });
}
