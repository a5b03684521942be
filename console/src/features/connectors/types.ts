import { $api, type Schemas, serverText } from "@/kit";

export type ConnectorType = Schemas["ConnectorType"];

export const useConnectorTypes = () =>
  $api.useQuery("get", "/api/connector-types", {}, { staleTime: Number.POSITIVE_INFINITY });

const paragraphs = (type: ConnectorType) =>
  type.description.split("\n\n").map((text) => serverText(text).replaceAll("`", ""));

export const summaryOf = (type: ConnectorType) => paragraphs(type)[0];
export const helpOf = (type: ConnectorType) => paragraphs(type).join(" ");
