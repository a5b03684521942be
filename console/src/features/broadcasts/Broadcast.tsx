import { Alert, Button, SimpleGrid, Stack, Title } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { DraftPreview } from "@/features/channels/DraftPreview";
import DeliveryTable from "@/features/deliveries/DeliveryTable";
import { Commands } from "@/features/workflows/runs/Commands";
import { audienceInWords } from "@/features/workflows/words/text";
import {
  $api,
  api,
  ButtonLink,
  ChannelLabel,
  confirm,
  Details,
  formatNumber,
  Loaded,
  PageHeader,
  type Schemas,
  Section,
  Stat,
  StatusBadge,
  serverText,
  TextLink,
  useAction,
  useGo,
  usePathParams,
  useSession,
} from "@/kit";
import { When } from "./When";

type Found = { broadcast: Schemas["Broadcast"] };

const UNDER_WAY = ["scheduled", "running", "paused"];

export default function Broadcast() {
  const { id } = usePathParams();
  const query = $api.useQuery(
    "get",
    "/api/broadcasts/{id}",
    { params: { path: { id } } },
    { refetchInterval: ({ state }) => UNDER_WAY.includes(state.data?.status ?? "") && 3_000 },
  );
  return <Loaded query={query}>{(broadcast) => <Report broadcast={broadcast} />}</Loaded>;
}

function Report({ broadcast }: Found) {
  const { t } = useTranslation("broadcasts");
  const { can } = useSession();
  const { name, status, channel, message, data, execution_id: execution, error } = broadcast;
  return (
    <>
      <PageHeader
        title={name}
        badge={<StatusBadge status={status} />}
        back={{ to: "/broadcasts", label: t("title") }}
        actions={can("broadcasts:send") && <Actions broadcast={broadcast} />}
      />
      <Stack>
        {error && <Alert color="red">{serverText(error)}</Alert>}
        {execution && <Figures broadcast={broadcast} />}
        <SimpleGrid cols={{ base: 1, md: 2 }} style={{ alignItems: "start" }}>
          <Section title={t("details")}>
            <Details
              items={[
                [t("channel"), <ChannelLabel key="channel" channel={channel} />],
                [t("audience"), audienceInWords(broadcast.audience)],
                [t("when"), <When key="when" broadcast={broadcast} />],
                [t("topic"), message.topic as string],
                [
                  t("progress"),
                  execution && (
                    <TextLink key="progress" to="/executions/$id" params={{ id: execution }}>
                      {t("seeExecution")}
                    </TextLink>
                  ),
                ],
              ]}
            />
          </Section>
          <Section title={t("message")}>
            <DraftPreview {...{ channel, message, data }} />
          </Section>
        </SimpleGrid>
        {execution && can("deliveries:read") && (
          <>
            <Title order={2}>{t("deliveries")}</Title>
            <DeliveryTable key={status} query={{ execution }} />
          </>
        )}
      </Stack>
    </>
  );
}

function Figures({ broadcast }: Found) {
  const { t } = useTranslation("broadcasts");
  const { people, deliveries, clicked, unsubscribed, channel } = broadcast;
  const sum = (...statuses: string[]) => statuses.reduce((n, one) => n + (deliveries[one] ?? 0), 0);
  const figures = {
    people,
    sent: sum("sent", "delivered", "read"),
    skipped: sum("skipped"),
    undelivered: sum("dead", "bounced"),
    // Without tracking, a zero would say that nobody opened it.
    ...(sum("read") ? { opened: sum("read"), clicked } : {}),
    ...(channel === "email" ? { unsubscribed } : {}),
  };
  return (
    <SimpleGrid cols={{ base: 2, sm: 4, lg: Object.keys(figures).length }}>
      {Object.entries(figures).map(([name, value]) => (
        <Stat key={name} label={t(name)} value={formatNumber(value)} />
      ))}
    </SimpleGrid>
  );
}

function Actions({ broadcast: { id, status, execution_id: execution } }: Found) {
  const { t } = useTranslation("broadcasts");
  const go = useGo();
  const params = { path: { id } };
  const cancel = useAction(() => api.POST("/api/broadcasts/{id}/cancel", { params }));
  const remove = useAction(() => api.DELETE("/api/broadcasts/{id}", { params }), {
    success: t("deleted"),
    onSuccess: () => go("/broadcasts"),
  });
  const danger = (name: "callOff" | "delete", action: { mutate: () => void }) => {
    const question = { title: t(`${name}Title`), message: t(`${name}Hint`), danger: true };
    const ask = async () =>
      (await confirm({ ...question, confirmLabel: t(name) })) && action.mutate();
    return (
      <Button variant="default" onClick={ask}>
        {t(name)}
      </Button>
    );
  };
  return (
    <>
      <ButtonLink to="/broadcasts/new" search={{ copy: id }} variant="default">
        {t("duplicate")}
      </ButtonLink>
      {execution && UNDER_WAY.includes(status) && (
        <Commands of="executions" id={execution} paused={status === "paused"} stuck={0} />
      )}
      {!execution &&
        (status === "scheduled" ? danger("callOff", cancel) : danger("delete", remove))}
      {!execution && status !== "cancelled" && (
        <ButtonLink to="/broadcasts/$id/edit" params={{ id }}>
          {t("edit")}
        </ButtonLink>
      )}
    </>
  );
}
