import { Alert, Radio, Stack } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { LiquidInput } from "@/features/workflows/widgets/LiquidInput";
import {
  $api,
  api,
  dataOf,
  faultAt,
  Loaded,
  SchemaForm,
  type Schemas,
  Section,
  serverText,
  TextLink,
  useApiForm,
  useGo,
  usePathParams,
  useQueryParams,
  useSession,
} from "@/kit";
import { FormPage } from "./forms/FormPage";
import { keyFor } from "./forms/form";
import { NewSecret } from "./forms/NewSecret";
import { TrialButton } from "./forms/TrialButton";

type Subscription = Schemas["WebhookSubscription"];

const PATH = "/api/webhook-subscriptions/{key}";
const PAYLOADS = ["record", "keys", "template"];

export default function SubscriptionPage() {
  const { key } = usePathParams();
  const saved = $api.useQuery(
    "get",
    PATH,
    { params: { path: { key } } },
    { enabled: !!key, gcTime: 0 },
  );
  if (!key) return <SubscriptionForm />;
  return <Loaded query={saved}>{(data) => <SubscriptionForm saved={data} />}</Loaded>;
}

function SubscriptionForm({ saved }: { saved?: Subscription }) {
  const { t } = useTranslation("records");
  const go = useGo();
  const [query] = useQueryParams();
  const disabled = !useSession().can("rules:write");
  const types = $api.useQuery("get", "/api/connector-types").data?.items;
  const schema = types?.find(({ type }) => type === "webhook")?.config_schema;
  const form = useApiForm({
    initialValues: {
      name: saved?.name ?? "",
      enabled: saved?.enabled ?? true,
      object: saved ? saved.object : (query.object ?? ""),
      events: saved?.events ?? ["insert", "update"],
      conditions: saved?.conditions ?? [],
      payload: saved?.payload ?? "record",
      template: saved?.template ?? "",
      connector: saved?.connector,
      endpoint: saved?.endpoint ?? {},
    },
    submit: (values) => {
      const body = { ...values, template: values.payload === "template" ? values.template : null };
      const params = { path: { key: saved?.key ?? keyFor(values.name) } };
      return dataOf(api.PUT(PATH, { params, body }));
    },
    success: t("saved"),
    onSuccess: ({ key }) => saved || go("/webhooks/$key", { params: { key }, replace: true }),
  });
  const { payload, template, endpoint } = form.values;
  return (
    <FormPage
      ownEvents
      form={form}
      saved={saved}
      title={t("webhooks.new")}
      back={{ to: "/webhooks", label: t("webhooks.title") }}
      trial={saved && <SendTest saved={saved} />}
    >
      {() => (
        <>
          <Section title={t("webhooks.endpoint")}>
            <Stack>
              {schema && (
                <SchemaForm
                  {...{ schema, disabled }}
                  omit={["rate_per_second", "connections"]}
                  value={endpoint}
                  onChange={(changed) => form.setValues({ endpoint: changed })}
                  faults={form.faults}
                  prefix="endpoint"
                />
              )}
              <NewSecret
                secret={endpoint.secret}
                onChange={(secret) => form.setValues({ endpoint: { ...endpoint, secret } })}
              />
            </Stack>
          </Section>
          <Section title={t("webhooks.body")}>
            <Stack>
              <Radio.Group aria-label={t("webhooks.body")} {...form.getInputProps("payload")}>
                <Stack gap="xs">
                  {PAYLOADS.map((one) => (
                    <Radio key={one} value={one} label={t(`webhooks.payloads.${one}`)} />
                  ))}
                </Stack>
              </Radio.Group>
              {payload === "template" && (
                <LiquidInput
                  kind="json"
                  label={t("webhooks.template")}
                  minHeight="140px"
                  value={template}
                  error={faultAt(form.faults, "template")}
                  onChange={(text) => form.setValues({ template: text })}
                />
              )}
            </Stack>
          </Section>
        </>
      )}
    </FormPage>
  );
}

function SendTest({ saved: { key, object } }: { saved: Subscription }) {
  const { t } = useTranslation("records");
  const attempt = (body: Schemas["RecordTrial"]) =>
    dataOf(api.POST(`${PATH}/test`, { params: { path: { key } }, body }));
  return (
    <TrialButton label={t("webhooks.test")} hint={t("webhooks.testHint")} {...{ object, attempt }}>
      {({ would_fire, reason, delivery_id: delivery }) => (
        <Alert color={would_fire ? "green" : "orange"} title={t("webhooks.queued")}>
          {t(would_fire ? "webhooks.wouldFire" : "webhooks.wouldNotFire")}{" "}
          {serverText(reason ?? "")}{" "}
          <TextLink to="/deliveries" search={{ delivery }} underline="always" c="bright">
            {t("webhooks.seeDelivery")}
          </TextLink>
        </Alert>
      )}
    </TrialButton>
  );
}
