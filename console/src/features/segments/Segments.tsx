import { Text } from "@mantine/core";
import { ListFilter, Plus } from "lucide-react";
import { useTranslation } from "react-i18next";
import { filterInWords } from "@/features/workflows/words/text";
import {
  ButtonLink,
  formatNumber,
  PagedTable,
  PageHeader,
  StatusBadge,
  TextLink,
  useGo,
  useSession,
} from "@/kit";

export default function Segments() {
  const { t } = useTranslation("segments");
  const go = useGo();
  const add = useSession().can("segments:write") && (
    <ButtonLink to="/new-segment" leftSection={<Plus size={15} />}>
      {t("new")}
    </ButtonLink>
  );
  return (
    <>
      <PageHeader title={t("title")} description={t("description")} actions={add} />
      <PagedTable
        label={t("title")}
        path="/api/segments"
        refetchInterval={15_000}
        empty={{ icon: ListFilter, title: t("noneYet"), description: t("noneHint") }}
        onRowClick={({ key }) => go("/segments/$key", { params: { key } })}
        columns={[
          {
            header: t("name"),
            cell: ({ key, name }) => (
              <TextLink to="/segments/$key" params={{ key }} fw={500}>
                {name}
              </TextLink>
            ),
          },
          {
            header: t("conditions"),
            cell: ({ conditions }) => (
              <Text c="dimmed" lineClamp={2}>
                {conditions.length ? filterInWords(conditions) : t("everyone")}
              </Text>
            ),
          },
          {
            header: t("people"),
            align: "right",
            width: 130,
            cell: ({ count }) =>
              count === null ? (
                <StatusBadge status="running" label={t("counting")} />
              ) : (
                formatNumber(count)
              ),
          },
        ]}
      />
    </>
  );
}
