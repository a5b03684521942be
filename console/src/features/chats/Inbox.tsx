import {
  ActionIcon,
  Badge,
  Button,
  Group,
  Select,
  Text,
  Title,
  UnstyledButton,
} from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { ChevronLeft, MessagesSquare } from "lucide-react";
import { useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { useSellers } from "@/features/crm/sellers";
import {
  $api,
  api,
  ChannelLabel,
  EmptyState,
  Loaded,
  type Schemas,
  SubscriberLink,
  Time,
  useAction,
  useQueryParams,
  useSession,
} from "@/kit";
import { useKindLabel } from "./Bubble";
import classes from "./chats.module.css";
import { SendTemplate } from "./SendTemplate";
import { Composer, Thread } from "./Thread";

const PAGE = 50;
const refetchInterval = 3_000;

export default function Inbox() {
  const { t } = useTranslation("chats");
  useDocumentTitle(`${t("inbox")} · Rumbo`);
  const { member } = useSession();
  const [{ chat, assignee }, setQuery] = useQueryParams();
  const [limit, setLimit] = useState(PAGE);
  const chats = $api.useQuery(
    "get",
    "/api/chats",
    { params: { query: { assignee, limit } } },
    { refetchInterval, placeholderData: (earlier) => earlier },
  );
  const others = useSellers().filter((one) => one.value !== member.email);
  const assignees = [
    { value: member.email, label: t("mine") },
    { value: "none", label: t("unassigned") },
    ...others,
  ];
  return (
    <div className={classes.inbox} data-open={chat}>
      <section className={classes.list} aria-label={t("chats")}>
        <Group className={classes.bar} justify="space-between" wrap="nowrap" mih={64}>
          <Title order={1}>{t("inbox")}</Title>
          <Select
            w={170}
            aria-label={t("assignee")}
            placeholder={t("everyone")}
            clearable
            data={assignees}
            value={assignee ?? null}
            onChange={(chosen) => setQuery({ assignee: chosen ?? undefined })}
          />
        </Group>
        <div className={classes.chats}>
          <Loaded query={chats}>
            {({ items, next }) => (
              <>
                {!items.length && (
                  <EmptyState
                    icon={MessagesSquare}
                    title={t("noChats")}
                    description={!assignee && t("noChatsHint")}
                  />
                )}
                {items.map((one) => (
                  <ChatRow
                    key={one.id}
                    chat={one}
                    current={one.id === chat}
                    onOpen={() => setQuery({ chat: one.id })}
                  />
                ))}
                {next && limit < 1000 && (
                  <Button variant="subtle" fullWidth onClick={() => setLimit(limit + PAGE)}>
                    {t("older")}
                  </Button>
                )}
              </>
            )}
          </Loaded>
        </div>
      </section>
      <section className={classes.pane}>
        {chat ? (
          <OpenChat key={chat} id={chat} onClose={() => setQuery({ chat: undefined })} />
        ) : (
          <EmptyState icon={MessagesSquare} title={t("choose")} />
        )}
      </section>
    </div>
  );
}

function ChatRow({
  chat,
  current,
  onOpen,
}: {
  chat: Schemas["Chat"];
  current: boolean;
  onOpen: () => void;
}) {
  const { t } = useTranslation("chats");
  const kind = useKindLabel()(chat.last_kind);
  return (
    <UnstyledButton className={classes.chat} aria-current={current} onClick={onOpen}>
      <Group justify="space-between" wrap="nowrap" gap="xs">
        <Text fw={chat.unread ? 700 : 500} truncate>
          {chat.name ?? chat.address}
        </Text>
        <Text size="xs" c="dimmed">
          <Time at={chat.last_at} />
        </Text>
      </Group>
      <Group justify="space-between" wrap="nowrap" gap="xs">
        <Text c="dimmed" truncate>
          {chat.last_text || kind}
        </Text>
        {chat.unread > 0 && (
          <Badge variant="filled" flex="none" title={t("unread", { count: chat.unread })}>
            {chat.unread}
          </Badge>
        )}
      </Group>
      <Text size="xs" c="dimmed" truncate>
        {chat.assignee?.name ?? t("unassigned")}
      </Text>
    </UnstyledButton>
  );
}

function OpenChat({ id, onClose }: { id: string; onClose: () => void }) {
  const { t } = useTranslation("chats");
  const mayWrite = useSession().can("chats:write");
  const params = { path: { id } };
  const chat = $api.useQuery("get", "/api/chats/{id}", { params }, { refetchInterval });
  const takeOver = useAction(() => api.POST("/api/chats/{id}/take-over", { params }));
  const handBack = useAction(() => api.POST("/api/chats/{id}/hand-back", { params }));
  const { mutate: markRead } = useAction(() => api.POST("/api/chats/{id}/read", { params }));
  const unread = chat.data?.unread;
  useEffect(() => {
    if (unread && mayWrite) markRead();
  }, [unread, mayWrite, markRead]);
  return (
    <Loaded query={chat}>
      {({ subscriber, name, address, channel, simulated, taken_by, can_reply }) => (
        <>
          <Group className={classes.bar} mih={64} py={6}>
            <ActionIcon hiddenFrom="md" aria-label={t("back")} onClick={onClose}>
              <ChevronLeft size={18} />
            </ActionIcon>
            <div style={{ flex: 1 }}>
              <Title order={2}>
                <SubscriberLink id={subscriber} name={name ?? address} />
              </Title>
              <Text size="xs" c="dimmed">
                <ChannelLabel channel={channel} /> · {address} {simulated && `· ${t("simulated")}`}
              </Text>
            </div>
            {taken_by && <Badge color="violet">{t("takenBy", { name: taken_by.name })}</Badge>}
            {mayWrite && (
              <Button
                variant="default"
                title={t(taken_by ? "handBackHint" : "takeOverHint")}
                loading={takeOver.isPending || handBack.isPending}
                onClick={() => (taken_by ? handBack : takeOver).mutate()}
              >
                {t(taken_by ? "handBack" : "takeOver")}
              </Button>
            )}
          </Group>
          <Thread chatId={id} />
          {mayWrite && can_reply && (
            <Composer
              label={t("reply")}
              send={(text) => api.POST("/api/chats/{id}/messages", { params, body: { text } })}
            />
          )}
          {!can_reply && (
            <Group className={classes.composer} justify="space-between" wrap="nowrap">
              <Text c="dimmed">{t("windowClosed")}</Text>
              {mayWrite && <SendTemplate chatId={id} />}
            </Group>
          )}
        </>
      )}
    </Loaded>
  );
}
