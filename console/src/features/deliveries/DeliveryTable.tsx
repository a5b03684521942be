import { Anchor, Text } from "@mantine/core";
import { Send } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { operations } from "@/api/schema";
import { ChannelLabel, PagedTable, serverText, Time, useQueryParams } from "@/kit";
import { DeliveryDrawer } from "./DeliveryDrawer";
import { DeliveryStatus } from "./DeliveryStatus";

export type DeliveryQuery = NonNullable<operations["list_deliveries"]["parameters"]["query"]>;

export default function DeliveryTable({
  query,
  filtered,
}: {
  query: DeliveryQuery;
  filtered?: boolean;
}) {
  const { t } = useTranslation("deliveries");
  const [{ delivery }, setParams] = useQueryParams();
  return (
    <>
      <PagedTable
        label={t("title")}
        path="/api/deliveries"
        query={{ ...query, previews: true }}
        filtered={filtered}
        refetchInterval={10_000}
        empty={{ icon: Send, title: t("none"), description: t("noneHint") }}
        onRowClick={({ id }) => setParams({ delivery: id })}
        columns={[
          {
            header: t("message"),
            cell: (row) => (
              <>
                <Anchor
                  component="button"
                  c="inherit"
                  fw={500}
                  ta="left"
                  lineClamp={1}
                  style={{ overflowWrap: "anywhere" }}
                  onClick={() => setParams({ delivery: row.id })}
                >
                  {row.preview ?? t("one")}
                </Anchor>
                <Text size="xs" c="dimmed" lineClamp={1} style={{ overflowWrap: "anywhere" }}>
                  {[row.address ?? row.subscriber ?? row.connector, row.workflow]
                    .filter(Boolean)
                    .join(" · ")}
                </Text>
              </>
            ),
          },
          {
            header: t("channel"),
            width: 140,
            cell: (row) => <ChannelLabel channel={row.channel} />,
          },
          {
            header: t("status"),
            width: "32%",
            cell: (row) => (
              <>
                <DeliveryStatus status={row.status} />
                {row.reason && (
                  <Text
                    size="xs"
                    c="dimmed"
                    lineClamp={1}
                    title={row.reason}
                    style={{ overflowWrap: "anywhere" }}
                  >
                    {serverText(row.reason)}
                  </Text>
                )}
              </>
            ),
          },
          { header: t("created"), width: 150, cell: (row) => <Time at={row.created_at} /> },
        ]}
      />
      <DeliveryDrawer id={delivery} onClose={() => setParams({ delivery: null })} />
    </>
  );
}
