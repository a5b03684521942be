import { Card } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { Missing } from "@/app/PageFrame";
import { Loaded, PageHeader, usePathParams } from "@/kit";
import { ConnectorForm } from "./ConnectorForm";
import { helpOf, useConnectorTypes } from "./types";

export default function NewConnector() {
  const { t } = useTranslation("connectors");
  const wanted = usePathParams().type;
  return (
    <Loaded query={useConnectorTypes()}>
      {({ items }) => {
        const type = items.find((one) => one.type === wanted);
        if (!type) return <Missing />;
        return (
          <>
            <PageHeader
              title={t("connect", { name: type.label })}
              description={helpOf(type)}
              back={{ to: "/connectors", label: t("title") }}
            />
            <Card maw={680}>
              <ConnectorForm type={type} />
            </Card>
          </>
        );
      }}
    </Loaded>
  );
}
