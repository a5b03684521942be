import { api, dataOf, type Schemas } from "@/kit";
import { Offer } from "./Offer";

interface Props {
  plan: Schemas["BroadcastToRehearse"];
  count: number | undefined;
}

export default function BeforeBroadcast({ plan, count }: Props) {
  const rehearse = () => dataOf(api.POST("/api/broadcasts/rehearsals", { body: plan }));
  return <Offer key={JSON.stringify(plan)} count={count} rehearse={rehearse} />;
}
