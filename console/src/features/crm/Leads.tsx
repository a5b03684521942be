import { Select, Tabs } from "@mantine/core";
import { Building2, UserPlus } from "lucide-react";
import { useTranslation } from "react-i18next";
import {
  api,
  PagedTable,
  PageHeader,
  type Schemas,
  SubscriberLink,
  Toolbar,
  useAction,
  useQueryParams,
  useSession,
} from "@/kit";
import { useSellers } from "./sellers";

export default function Leads() {
  const { t } = useTranslation("crm");
  const [{ seller, tab = "leads" }, setQuery] = useQueryParams();
  const sellers = useSellers();
  return (
    <>
      <PageHeader title={t("leads")} description={t("leadsHint")} />
      <Tabs value={tab} onChange={(chosen) => setQuery({ tab: chosen })} keepMounted={false}>
        <Tabs.List mb="md">
          <Tabs.Tab value="leads">{t("leads")}</Tabs.Tab>
          <Tabs.Tab value="groups">{t("groups")}</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="leads">
          <Toolbar>
            <Select
              aria-label={t("seller")}
              placeholder={t("anySeller")}
              searchable
              clearable
              data={sellers}
              value={seller ?? null}
              onChange={(email) => setQuery({ seller: email ?? undefined })}
            />
          </Toolbar>
          <PagedTable
            label={t("leads")}
            path="/api/leads"
            query={{ seller }}
            filtered={Boolean(seller)}
            empty={{ icon: UserPlus, title: t("noLeads"), description: t("noLeadsHint") }}
            columns={[
              {
                header: t("name"),
                cell: (lead) => <SubscriberLink id={lead.subscriber} name={lead.name} />,
              },
              { header: t("phone"), cell: (lead) => lead.phone ?? "—" },
              { header: t("group"), cell: (lead) => lead.group ?? "—" },
              { header: t("seller"), cell: (lead) => lead.seller?.name ?? "—" },
            ]}
          />
        </Tabs.Panel>
        <Tabs.Panel value="groups">
          <PagedTable
            label={t("groups")}
            path="/api/groups"
            empty={{ icon: Building2, title: t("noGroups"), description: t("noGroupsHint") }}
            columns={[
              { header: t("name"), cell: (group) => group.name },
              { header: t("seller"), width: 280, cell: (group) => <GroupSeller group={group} /> },
            ]}
          />
        </Tabs.Panel>
      </Tabs>
    </>
  );
}

function GroupSeller({ group }: { group: Schemas["Group"] }) {
  const { t } = useTranslation("crm");
  const assign = useAction(
    (seller: string | null) =>
      api.PUT("/api/groups/{key}", { params: { path: { key: group.key } }, body: { seller } }),
    { success: t("saved") },
  );
  return (
    <Select
      aria-label={t("sellerOf", { name: group.name })}
      placeholder={t("nobody")}
      searchable
      clearable
      disabled={!useSession().can("crm:write")}
      data={useSellers()}
      value={group.seller?.email ?? null}
      onChange={(email) => assign.mutate(email)}
    />
  );
}
