import { Alert, Checkbox, Stack, Table, Text, VisuallyHidden } from "@mantine/core";
import { useTranslation } from "react-i18next";
import {
  $api,
  api,
  confirm,
  Loaded,
  type Schemas,
  Section,
  TextLink,
  Time,
  useAction,
  useSession,
} from "@/kit";
import { useTopics } from "./TopicWidget";

const CHANNELS = ["email", "push", "sms", "whatsapp"] as const;

export default function SubscriberConsent({ subscriber }: { subscriber: Schemas["Subscriber"] }) {
  const { t } = useTranslation("consent");
  const mayChange = useSession().can("consent:write");
  const params = { path: { external_id: subscriber.external_id } };
  const consent = $api.useQuery("get", "/api/subscribers/{external_id}/consent", { params });
  const names = new Map(useTopics().data?.items.map(({ key, name }) => [key, name]));
  for (const { topic } of consent.data?.opt_outs ?? []) {
    if (topic && !names.has(topic)) names.set(topic, topic);
  }
  const save = useAction((body: Schemas["ConsentChoice"]) =>
    api.PUT("/api/subscribers/{external_id}/consent", { params, body }),
  );
  async function choose(choice: Schemas["ConsentChoice"]) {
    const question = { title: t("resubscribeTitle"), message: t("resubscribeHint") };
    if (!choice.subscribed || (await confirm({ ...question, confirmLabel: t("resubscribe") })))
      save.mutate(choice);
  }
  const rows: [string | null, string][] = [[null, t("marketing")], ...names];
  return (
    <Section title={t("title")}>
      <Loaded query={consent}>
        {({ opt_outs, suppressions, changes: [latest] }) => {
          const isOut = (channel: string, topic: string | null) =>
            opt_outs.some((one) => one.channel === channel && one.topic === topic);
          return (
            <Stack gap="xs">
              {suppressions.map(({ id, address, reason }) => (
                <Alert key={id} color="orange" p="xs" style={{ overflowWrap: "anywhere" }}>
                  {t("suppressed", { address, reason: t(`reasons.${reason}`) })}{" "}
                  <TextLink
                    to="/suppressions"
                    search={{ search: address }}
                    c="inherit"
                    td="underline"
                  >
                    {t("review")}
                  </TextLink>
                </Alert>
              ))}
              <Table horizontalSpacing={3} fz="xs" highlightOnHover={false}>
                <Table.Thead>
                  <Table.Tr>
                    <Table.Th>
                      <VisuallyHidden>{t("topics.title")}</VisuallyHidden>
                    </Table.Th>
                    {CHANNELS.map((channel) => (
                      <Table.Th key={channel} ta="center">
                        {t(`channels.${channel}`)}
                      </Table.Th>
                    ))}
                  </Table.Tr>
                </Table.Thead>
                <Table.Tbody>
                  {rows.map(([topic, name]) => (
                    <Table.Tr key={topic}>
                      <Table.Td style={{ overflowWrap: "anywhere" }}>{name}</Table.Td>
                      {CHANNELS.map((channel) => {
                        const isMoot = topic !== null && isOut(channel, null);
                        return (
                          <Table.Td key={channel}>
                            <Checkbox
                              size="xs"
                              w="fit-content"
                              mx="auto"
                              aria-label={`${name}: ${t(`channels.${channel}`)}`}
                              disabled={!mayChange || isMoot}
                              checked={!isMoot && !isOut(channel, topic)}
                              onChange={({ target }) =>
                                choose({ channel, topic, subscribed: target.checked })
                              }
                            />
                          </Table.Td>
                        );
                      })}
                    </Table.Tr>
                  ))}
                </Table.Tbody>
              </Table>
              {latest && (
                <Text size="xs" c="dimmed">
                  {t("lastChange", {
                    how: t(`sources.${latest.source}`, { ...latest, defaultValue: latest.source }),
                  })}{" "}
                  · <Time at={latest.created_at} />
                </Text>
              )}
            </Stack>
          );
        }}
      </Loaded>
    </Section>
  );
}
