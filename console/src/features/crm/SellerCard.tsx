import { Autocomplete, Select, Stack, Switch, Text } from "@mantine/core";
import { useTranslation } from "react-i18next";
import {
  $api,
  api,
  Loaded,
  type Schemas,
  Section,
  TextLink,
  Time,
  useAction,
  useSession,
} from "@/kit";
import { useSellers } from "./sellers";

export default function SellerCard({ subscriber }: { subscriber: { external_id: string } }) {
  const { t } = useTranslation("crm");
  const disabled = !useSession().can("crm:write");
  const params = { path: { external_id: subscriber.external_id } };
  const standing = $api.useQuery("get", "/api/subscribers/{external_id}/crm", { params });
  const groups = $api.useQuery("get", "/api/groups", { params: { query: { limit: 1000 } } });
  const sellers = useSellers();
  const change = useAction(
    (body: Partial<Schemas["StandingChange"]>) =>
      api.PUT("/api/subscribers/{external_id}/crm", {
        params,
        body: body as Schemas["StandingChange"],
      }),
    { success: t("saved") },
  );
  return (
    <Section title={t("sales")}>
      <Loaded query={standing}>
        {({ seller, seller_is_own, group, is_lead }) => (
          <Stack gap="sm">
            <Select
              label={t("seller")}
              placeholder={
                seller
                  ? t(seller_is_own ? "deactivated" : "ofGroup", { name: seller.name })
                  : t("nobody")
              }
              searchable
              clearable
              disabled={disabled}
              data={sellers}
              value={seller_is_own && seller?.active ? seller.email : null}
              onChange={(email) => change.mutate({ seller: email })}
            />
            <Autocomplete
              key={group}
              label={t("group")}
              disabled={disabled}
              data={groups.data?.items.map((one) => one.key)}
              defaultValue={group ?? ""}
              onBlur={({ target }) => {
                const typed = target.value.trim() || null;
                if (typed !== group) change.mutate({ group: typed });
              }}
            />
            <Switch
              label={t("isLead")}
              disabled={disabled}
              checked={is_lead}
              onChange={({ target }) => change.mutate({ is_lead: target.checked })}
            />
            <History subscriber={subscriber.external_id} />
          </Stack>
        )}
      </Loaded>
    </Section>
  );
}

function History({ subscriber }: { subscriber: string }) {
  const { t } = useTranslation("crm");
  const history = $api.useQuery("get", "/api/assignments", {
    params: { query: { subscriber, limit: 20 } },
  });
  return history.data?.items.map(({ id, seller, group, actor, run_id, created_at }) => {
    const by = actor.type === "system" ? t("system") : actor.name;
    return (
      <Text key={id} size="xs" c="dimmed">
        {t(group ? "groupAssigned" : "assigned", { name: seller?.name ?? t("nobody"), group, by })}{" "}
        · <Time at={created_at} />{" "}
        {run_id && (
          <TextLink to="/runs/$id" params={{ id: run_id }}>
            {t("run")}
          </TextLink>
        )}
      </Text>
    );
  });
}
