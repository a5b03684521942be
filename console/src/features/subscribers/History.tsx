import { Anchor, Button, Group, SegmentedControl, Stack, Text, ThemeIcon } from "@mantine/core";
import { useInfiniteQuery } from "@tanstack/react-query";
import {
  Flag,
  History as HistoryIcon,
  LogIn,
  type LucideIcon,
  MessageCircle,
  Send,
  ShieldCheck,
  Zap,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { DeliveryDrawer } from "@/features/deliveries/DeliveryDrawer";
import { DeliveryStatus } from "@/features/deliveries/DeliveryStatus";
import {
  api,
  dataOf,
  EmptyState,
  humanize,
  Loaded,
  type Schemas,
  StatusBadge,
  serverText,
  TextLink,
  Time,
} from "@/kit";

type Entry = Schemas["HistoryEntry"];
type Kind = Entry["kind"];

const ICONS: Record<Kind, LucideIcon> = {
  event: Zap,
  entered: LogIn,
  message: Send,
  reply: MessageCircle,
  left: Flag,
  consent: ShieldCheck,
};
const VIEWS: Record<string, Kind[] | undefined> = {
  all: undefined,
  messages: ["message", "reply"],
  workflows: ["entered", "left"],
  events: ["event"],
};

export function History({ externalId }: { externalId: string }) {
  const { t } = useTranslation("subscribers");
  const [view, setView] = useState("all");
  const [delivery, setDelivery] = useState<string>();
  const history = useInfiniteQuery({
    queryKey: ["history", externalId, view],
    queryFn: ({ pageParam: cursor }) => {
      const params = {
        path: { external_id: externalId },
        query: { kind: VIEWS[view], limit: 30, cursor },
      };
      return dataOf(api.GET("/api/subscribers/{external_id}/history", { params }));
    },
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next ?? undefined,
  });
  return (
    <Stack>
      <SegmentedControl
        size="xs"
        mr="auto"
        aria-label={t("history.show")}
        value={view}
        onChange={setView}
        data={Object.keys(VIEWS).map((value) => ({ value, label: t(`history.views.${value}`) }))}
      />
      <Loaded query={history}>
        {({ pages }) =>
          pages[0].items.length ? (
            <Stack
              renderRoot={(root) => <ol {...root} aria-label={t("history.title")} />}
              p={0}
              m={0}
            >
              {pages
                .flatMap(({ items }) => items)
                .map((entry) => (
                  <Line
                    key={entry.kind + entry.source_id}
                    entry={entry}
                    openDelivery={setDelivery}
                  />
                ))}
            </Stack>
          ) : (
            <EmptyState icon={HistoryIcon} title={t("empty")} description={t("history.noneHint")} />
          )
        }
      </Loaded>
      {history.hasNextPage && (
        <Button
          variant="default"
          loading={history.isFetchingNextPage}
          onClick={() => history.fetchNextPage()}
        >
          {t("history.older")}
        </Button>
      )}
      <DeliveryDrawer id={delivery} onClose={() => setDelivery(undefined)} />
    </Stack>
  );
}

function Line({ entry, openDelivery }: { entry: Entry; openDelivery: (id: string) => void }) {
  const { t } = useTranslation("subscribers");
  const { kind, source_id: id, title, data } = entry;
  const status = entry.status ?? "";
  const channel = entry.channel && t(`channels.${entry.channel}`, humanize(entry.channel));
  const Icon = ICONS[kind];

  function parts(): [heading: ReactNode, notes: unknown[], badge?: ReactNode] {
    const run = (
      <TextLink to="/runs/$id" params={{ id }}>
        {title ?? t("history.workflow")}
      </TextLink>
    );
    switch (kind) {
      case "message":
        return [
          <Anchor key={id} component="button" inherit ta="left" onClick={() => openDelivery(id)}>
            {title ?? channel}
          </Anchor>,
          [channel, data?.reason && serverText(String(data.reason))],
          <DeliveryStatus key={id} status={status} />,
        ];
      case "reply":
        return [title, [t("history.reply"), channel]];
      case "entered":
        return [
          run,
          [t("history.entered")],
          !["completed", "cancelled"].includes(status) && <StatusBadge key={id} status={status} />,
        ];
      case "left":
        return [run, [t(`history.${status}`)]];
      case "consent":
        return [t(`history.${status}`), [channel, title, humanize(String(data?.source))]];
      case "event":
        return [
          title,
          [
            t("history.event"),
            ...Object.entries(data ?? {}).map(
              ([name, value]) => `${name}: ${JSON.stringify(value)}`,
            ),
          ],
        ];
    }
  }

  const [heading, notes, badge] = parts();
  return (
    <Group component="li" wrap="nowrap" align="flex-start" gap="sm">
      <ThemeIcon
        variant="light"
        color={kind === "message" ? "brand" : "gray"}
        radius="xl"
        size={32}
        mt={3}
      >
        <Icon size={15} />
      </ThemeIcon>
      <div style={{ flex: 1, minWidth: 0, overflowWrap: "anywhere" }}>
        <Group gap="xs" fw={500}>
          {heading}
          {badge}
        </Group>
        <Text size="xs" c="dimmed" lineClamp={3}>
          {notes.filter(Boolean).join(" · ")}
        </Text>
      </div>
      <Text size="xs" c="dimmed" mt={3}>
        <Time at={entry.at} exact />
      </Text>
    </Group>
  );
}
