import { Badge, Button, Grid, Stack, Tabs, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Pencil } from "lucide-react";
import { useTranslation } from "react-i18next";
import {
  $api,
  Details,
  Loaded,
  PageHeader,
  type Schemas,
  Section,
  Slot,
  Time,
  usePathParams,
  useQueryParams,
  useSession,
  useSlot,
} from "@/kit";
import { History } from "./History";
import { ProfileDialog } from "./ProfileDialog";
import { Tags } from "./Tags";

export default function Subscriber() {
  const path = { external_id: usePathParams().id };
  const query = $api.useQuery("get", "/api/subscribers/{external_id}", { params: { path } });
  return <Loaded query={query}>{(subscriber) => <Profile subscriber={subscriber} />}</Loaded>;
}

function Profile({ subscriber }: { subscriber: Schemas["Subscriber"] }) {
  const { t } = useTranslation("subscribers");
  const { can } = useSession();
  const [{ tab }, setParams] = useQueryParams();
  const [editing, { open, close }] = useDisclosure();
  const tabs = useSlot("subscriber.tabs");
  const shownTab = tabs.find(({ id }) => id === tab)?.id ?? "history";
  const attributes = Object.entries(subscriber.attributes).sort(([a], [b]) => a.localeCompare(b));
  const inWords = (value: unknown) => {
    if (typeof value === "boolean") return t(value ? "yes" : "no");
    return typeof value === "string" ? value : JSON.stringify(value);
  };
  return (
    <>
      <PageHeader
        title={subscriber.name || subscriber.external_id}
        back={{ to: "/subscribers", label: t("title") }}
        badge={subscriber.anonymous && <Badge color="gray">{t("anonymous")}</Badge>}
        actions={
          <>
            <Slot name="subscriber.actions" props={{ subscriber }} />
            {can("subscribers:write") && (
              <Button leftSection={<Pencil size={15} />} onClick={open}>
                {t("edit")}
              </Button>
            )}
          </>
        }
      />
      <Grid gutter="lg">
        <Grid.Col span={{ base: 12, md: 5, lg: 4.5 }}>
          <Stack>
            <Section title={t("profile")}>
              <Details
                items={[
                  [t("externalId"), subscriber.external_id],
                  [t("email"), subscriber.email],
                  [t("phone"), subscriber.phone],
                  [t("timezone"), subscriber.timezone],
                  [t("locale"), subscriber.locale],
                  [
                    t("tags"),
                    subscriber.tags.length ? <Tags key="tags" tags={subscriber.tags} /> : null,
                  ],
                  [t("created"), <Time key="created" at={subscriber.created_at} exact />],
                ]}
              />
            </Section>
            <Section title={t("attributes")}>
              {attributes.length ? (
                <Details items={attributes.map(([name, value]) => [name, inWords(value)])} />
              ) : (
                <Text c="dimmed">{t("noAttributes")}</Text>
              )}
            </Section>
            <Slot name="subscriber.cards" props={{ subscriber }} />
          </Stack>
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 7, lg: 7.5 }}>
          <Tabs value={shownTab} onChange={(id) => setParams({ tab: id })}>
            <Tabs.List mb="md">
              <Tabs.Tab value="history">{t("history.title")}</Tabs.Tab>
              {tabs.map(({ id = "", label = "" }) => (
                <Tabs.Tab key={id} value={id}>
                  {t(label)}
                </Tabs.Tab>
              ))}
            </Tabs.List>
            <Tabs.Panel value={shownTab}>
              <Slot
                name="subscriber.tabs"
                id={shownTab}
                props={{ subscriber }}
                fallback={<History externalId={subscriber.external_id} />}
              />
            </Tabs.Panel>
          </Tabs>
        </Grid.Col>
      </Grid>
      <ProfileDialog opened={editing} onClose={close} subscriber={subscriber} />
    </>
  );
}
