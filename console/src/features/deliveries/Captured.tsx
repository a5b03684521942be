import { Card, Grid, Group, NavLink, ScrollArea, Text } from "@mantine/core";
import { MailSearch } from "lucide-react";
import { useTranslation } from "react-i18next";
import {
  $api,
  ButtonLink,
  ChannelLabel,
  EmptyState,
  Loaded,
  PageHeader,
  SubscriberPicker,
  Time,
  useQueryParams,
} from "@/kit";
import MessagePreview from "./MessagePreview";

const SHOWN = 50;

/** What a test project kept instead of sending, laid out as a mailbox. */
export default function Captured() {
  const { t } = useTranslation("deliveries");
  const [{ subscriber, message }, setParams] = useQueryParams();
  const query = {
    captured: true,
    status: "sent",
    previews: true,
    subscriber,
    limit: SHOWN,
  } as const;
  const list = $api.useQuery(
    "get",
    "/api/deliveries",
    { params: { query } },
    { refetchInterval: 4_000 },
  );
  return (
    <>
      <PageHeader
        title={t("captured.title")}
        description={t("captured.description")}
        actions={
          <SubscriberPicker
            w={260}
            value={subscriber}
            onChange={(id) => setParams({ subscriber: id, message: null })}
          />
        }
      />
      <Loaded query={list}>
        {({ items, next }) => {
          const shown = items.find(({ id }) => id === message) ?? items[0];
          if (!shown) {
            return (
              <Card>
                <EmptyState
                  icon={MailSearch}
                  title={t("captured.none")}
                  description={t("captured.noneHint")}
                />
              </Card>
            );
          }
          return (
            <Grid>
              <Grid.Col span={{ base: 12, md: 4 }}>
                <Card padding={0}>
                  <ScrollArea.Autosize mah="calc(100dvh - 210px)" scrollbars="y">
                    {items.map((one) => (
                      <NavLink
                        key={one.id}
                        component="button"
                        py="sm"
                        active={one === shown}
                        aria-current={one === shown}
                        onClick={() => setParams({ message: one.id })}
                        label={
                          <Text
                            component="span"
                            fw={500}
                            lineClamp={1}
                            style={{ overflowWrap: "anywhere" }}
                          >
                            {one.preview ?? t("one")}
                          </Text>
                        }
                        description={
                          <>
                            {one.address ??
                              one.subscriber ??
                              t(`channels.${one.channel}`, one.channel)}{" "}
                            · <Time at={one.created_at} />
                          </>
                        }
                        styles={{ description: { color: "var(--mantine-color-dimmed)" } }}
                      />
                    ))}
                    {next && (
                      <ButtonLink
                        variant="subtle"
                        fullWidth
                        to="/deliveries"
                        search={{ subscriber }}
                      >
                        {t("captured.older")}
                      </ButtonLink>
                    )}
                  </ScrollArea.Autosize>
                </Card>
              </Grid.Col>
              <Grid.Col span={{ base: 12, md: 8 }}>
                <Card>
                  <Group c="dimmed" mb="sm" gap="sm">
                    <ChannelLabel channel={shown.channel} />
                    <Text mr="auto">{shown.address ?? shown.subscriber}</Text>
                    <Time at={shown.created_at} exact />
                  </Group>
                  <MessagePreview id={shown.id} />
                </Card>
              </Grid.Col>
            </Grid>
          );
        }}
      </Loaded>
    </>
  );
}
