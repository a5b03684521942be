import { Alert, Button, Card, Grid, Stack } from "@mantine/core";
import { useTranslation } from "react-i18next";
import {
  $api,
  api,
  ButtonLink,
  CopyField,
  confirm,
  Loaded,
  Loading,
  PageHeader,
  type Schemas,
  Section,
  StatusBadge,
  useAction,
  useGo,
  usePathParams,
  useSession,
} from "@/kit";
import { ConnectorForm } from "./ConnectorForm";
import { ConnectorTest } from "./ConnectorTest";
import { helpOf, useConnectorTypes } from "./types";

export default function Connector() {
  const params = { path: { key: usePathParams().key } };
  const query = $api.useQuery(
    "get",
    "/api/connectors/{key}",
    { params },
    { gcTime: 0, refetchInterval: 10_000 },
  );
  return <Loaded query={query}>{(connector) => <Page connector={connector} />}</Loaded>;
}

function Page({ connector }: { connector: Schemas["Connector"] }) {
  const { t } = useTranslation("connectors");
  const { can } = useSession();
  const go = useGo();
  const { key, status, inbound_url } = connector;
  const type = useConnectorTypes().data?.items.find((one) => one.type === connector.type);
  const remove = useAction(
    () => api.DELETE("/api/connectors/{key}", { params: { path: { key } } }),
    {
      success: t("deleted"),
      onSuccess: () => go("/connectors"),
    },
  );
  const askToRemove = async () => {
    const question = { title: t("deleteTitle", { key }), message: t("deleteHint") };
    if (await confirm({ ...question, confirmLabel: t("delete"), danger: true })) remove.mutate();
  };
  return (
    <>
      <PageHeader
        title={key}
        description={type && `${type.label} · ${helpOf(type)}`}
        badge={<StatusBadge status={status === "ok" ? "active" : status} />}
        back={{ to: "/connectors", label: t("title") }}
        actions={
          <>
            {can("deliveries:read") && (
              <ButtonLink variant="default" to="/deliveries" search={{ connector: key }}>
                {t("deliveries:title")}
              </ButtonLink>
            )}
            {can("connectors:write") && (
              <Button variant="default" c="red" onClick={askToRemove}>
                {t("delete")}
              </Button>
            )}
          </>
        }
      />
      {connector.error && (
        <Alert
          color={status === "broken" ? "red" : "orange"}
          title={t(`holding.${status}`)}
          mb="md"
        >
          {connector.error}
        </Alert>
      )}
      <Grid gutter="lg">
        <Grid.Col span={{ base: 12, md: 7 }}>
          <Card>{type ? <ConnectorForm type={type} connector={connector} /> : <Loading />}</Card>
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 5 }}>
          <Stack>
            {can("connectors:write") && <ConnectorTest connector={connector} />}
            {inbound_url && (
              <Section title={t("inbound")} description={t("inboundHint")}>
                <CopyField aria-label={t("inbound")} value={inbound_url} />
              </Section>
            )}
          </Stack>
        </Grid.Col>
      </Grid>
    </>
  );
}
