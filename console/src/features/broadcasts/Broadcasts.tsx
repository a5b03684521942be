import { Megaphone, Plus } from "lucide-react";
import { useTranslation } from "react-i18next";
import {
  ButtonLink,
  ChannelLabel,
  formatNumber,
  PagedTable,
  PageHeader,
  StatusBadge,
  TextLink,
  useGo,
  useSession,
} from "@/kit";
import { When } from "./When";

export default function Broadcasts() {
  const { t } = useTranslation("broadcasts");
  const go = useGo();
  const create = useSession().can("broadcasts:send") && (
    <ButtonLink to="/broadcasts/new" leftSection={<Plus size={15} />}>
      {t("new")}
    </ButtonLink>
  );
  return (
    <>
      <PageHeader title={t("title")} description={t("description")} actions={create} />
      <PagedTable
        label={t("title")}
        path="/api/broadcasts"
        refetchInterval={5_000}
        empty={{ icon: Megaphone, title: t("noneYet"), description: t("noneHint") }}
        onRowClick={({ id }) => go("/broadcasts/$id", { params: { id } })}
        columns={[
          {
            header: t("name"),
            cell: ({ id, name }) => (
              <TextLink to="/broadcasts/$id" params={{ id }} c="inherit" fw={500}>
                {name}
              </TextLink>
            ),
          },
          { header: t("channel"), cell: (row) => <ChannelLabel channel={row.channel} /> },
          { header: t("status"), cell: (row) => <StatusBadge status={row.status} /> },
          { header: t("when"), cell: (row) => <When broadcast={row} /> },
          {
            header: t("people"),
            align: "right",
            cell: (row) => (row.execution_id ? formatNumber(row.people) : "—"),
          },
        ]}
      />
    </>
  );
}
