import { Group, Select, Text } from "@mantine/core";
import { KeyRound, ScrollText, Server, UserRound } from "lucide-react";
import { useTranslation } from "react-i18next";
import {
  $api,
  formatDate,
  humanize,
  PagedTable,
  PageHeader,
  type Schemas,
  Toolbar,
  useQueryParams,
} from "@/kit";

const ICONS = { member: UserRound, key: KeyRound, system: Server };

export default function Audit() {
  const { t } = useTranslation("access");
  const [{ member, area }, filter] = useQueryParams();
  const members = $api.useQuery("get", "/api/members", { params: { query: { limit: 1000 } } });
  const areas = $api.useQuery("get", "/api/audit/areas");
  const picker = (label: string) => ({
    "aria-label": label,
    placeholder: label,
    clearable: true,
    searchable: true,
    clearButtonProps: { "aria-label": t("clear") },
  });
  return (
    <>
      <PageHeader title={t("audit.title")} description={t("audit.description")} />
      <Toolbar>
        <Select
          {...picker(t("audit.who"))}
          data={members.data?.items.map(({ email, name }) => ({ value: email, label: name }))}
          value={member ?? null}
          onChange={(member) => filter({ member })}
        />
        <Select
          {...picker(t("audit.area"))}
          data={areas.data?.items.map((value) => ({ value, label: humanize(value) }))}
          value={area ?? null}
          onChange={(area) => filter({ area })}
        />
      </Toolbar>
      <PagedTable
        label={t("audit.title")}
        path="/api/audit"
        query={{ member, area }}
        filtered={Boolean(member || area)}
        empty={{ icon: ScrollText, title: t("audit.empty") }}
        columns={[
          { header: t("audit.when"), cell: ({ at }) => formatDate(at), width: 190 },
          {
            header: t("audit.who"),
            cell: ({ actor }) => {
              const Icon = ICONS[actor.type];
              return (
                <Group gap={6} wrap="nowrap">
                  <Icon size={14} opacity={0.7} style={{ flex: "none" }} />
                  {actor.name}
                </Group>
              );
            },
          },
          { header: t("audit.what"), cell: (entry) => <Change entry={entry} /> },
        ]}
      />
    </>
  );
}

function Change({ entry }: { entry: Schemas["AuditEntry"] }) {
  const { t } = useTranslation("access");
  const details = Object.entries(entry.details).map(([name, value]) => {
    const text = typeof value === "boolean" ? t(value ? "yes" : "no") : [value].flat().join(", ");
    return `${humanize(name)}: ${text || t("none")}`;
  });
  return (
    <>
      <Text>
        {humanize(entry.action)}
        {entry.times > 1 && ` (${t("audit.times", { count: entry.times })})`}
      </Text>
      <Text size="xs" c="dimmed" style={{ overflowWrap: "anywhere" }}>
        {[entry.target.slice(1), ...details].join(" · ")}
      </Text>
    </>
  );
}
