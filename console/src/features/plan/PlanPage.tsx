import { Button, Card, Group, List, Progress, SimpleGrid, Stack, Text } from "@mantine/core";
import { Infinity as NoLimit } from "lucide-react";
import { useTranslation } from "react-i18next";
import {
  $api,
  api,
  dataOf,
  EmptyState,
  formatNumber,
  Loaded,
  PageHeader,
  type Schemas,
  Section,
  Time,
  useAction,
  useSession,
} from "@/kit";

export default function PlanPage() {
  const { t } = useTranslation("plan");
  const billing = $api.useQuery("get", "/api/billing");
  return (
    <>
      <PageHeader title={t("title")} description={t("description")} />
      <Loaded query={billing}>{(data) => <Billing billing={data} />}</Loaded>
    </>
  );
}

function Billing({ billing }: { billing: Schemas["Billing"] }) {
  const { t } = useTranslation("plan");
  const { plan, subscription } = billing;
  const canPay = useSession().can("billing:manage");
  const toStripe = useAction(
    (key: string | null) =>
      key && !subscription?.paying
        ? dataOf(api.POST("/api/billing/checkout", { body: { plan: key } }))
        : dataOf(api.POST("/api/billing/portal")),
    { onSuccess: ({ url }) => location.assign(url) },
  );
  if (!plan) return <EmptyState icon={NoLimit} title={t("none")} description={t("noneHint")} />;
  const others = Object.entries(billing.for_sale).filter(([key]) => key !== billing.plan_key);
  return (
    <Stack maw={860}>
      <Section
        title={plan.name}
        description={plan.price}
        actions={
          subscription &&
          canPay && (
            <Button variant="default" onClick={() => toStripe.mutate(null)}>
              {t("manage")}
            </Button>
          )
        }
      >
        <Stack>
          {subscription?.paying && subscription.period_ends_at && (
            <Text size="sm">
              {t(subscription.cancelling ? "ends" : "renews")}{" "}
              <Time at={subscription.period_ends_at} exact />
            </Text>
          )}
          {billing.usage.map((usage) => (
            <Meter key={usage.measure} usage={usage} />
          ))}
        </Stack>
      </Section>
      {others.length === 0 && !subscription && <Text c="dimmed">{t("askOperator")}</Text>}
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        {others.map(([key, offer]) => (
          <Card key={key}>
            <Text fw={600}>{offer.name}</Text>
            <Text c="dimmed">{offer.price}</Text>
            <List size="sm" my="sm" style={{ flex: 1 }}>
              {Object.entries(offer.limits ?? {}).map(([measure, limit]) => (
                <List.Item key={measure}>
                  {t(`names.${measure}`)}: {limit === null ? t("unlimited") : formatNumber(limit)}
                </List.Item>
              ))}
              <List.Item>
                {[...(offer.capabilities ?? []), ...(offer.features ?? [])]
                  .map((name) => t(`names.${name}`))
                  .join(", ")}
              </List.Item>
            </List>
            <Button
              disabled={!canPay}
              loading={toStripe.isPending}
              onClick={() => toStripe.mutate(key)}
            >
              {t("choose", { name: offer.name })}
            </Button>
          </Card>
        ))}
      </SimpleGrid>
    </Stack>
  );
}

function Meter({ usage: { measure, used, limit } }: { usage: Schemas["Usage"] }) {
  const { t } = useTranslation("plan");
  const name = t(`names.${measure}`);
  const share = limit ? (100 * used) / limit : 100;
  return (
    <div>
      <Group justify="space-between" mb={4}>
        <Text size="sm">{name}</Text>
        <Text size="sm" c="dimmed">
          {formatNumber(used)} / {limit === null ? t("unlimited") : formatNumber(limit)}
        </Text>
      </Group>
      {limit !== null && (
        <Progress
          aria-label={name}
          value={Math.min(share, 100)}
          color={share >= 80 ? "orange" : "brand"}
        />
      )}
    </div>
  );
}
