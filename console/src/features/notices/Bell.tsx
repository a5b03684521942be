import {
  ActionIcon,
  Badge,
  Button,
  Divider,
  Group,
  Indicator,
  NavLink,
  Popover,
  ScrollArea,
  Text,
} from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useRouter } from "@tanstack/react-router";
import { Bell as BellIcon } from "lucide-react";
import { useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { $api, api, EmptyState, Loaded, queryClient, Time, useAction, useSession } from "@/kit";

const RECONNECT_AFTER = 3_000;

/** The server sends the count on connecting and at each change, so a lost socket misses nothing. */
function useUnread() {
  const { project } = useSession();
  const [unread, setUnread] = useState(0);
  useEffect(() => {
    let socket: WebSocket;
    let retry: number;
    function connect() {
      const origin = location.origin.replace(/^http/, "ws");
      socket = new WebSocket(`${origin}/api/notices/live?project=${project.id}`);
      socket.onmessage = ({ data }) => {
        setUnread(JSON.parse(data).unread);
        void queryClient.invalidateQueries({ queryKey: ["get", "/api/notices"] });
      };
      socket.onclose = () => {
        retry = window.setTimeout(connect, RECONNECT_AFTER);
      };
    }
    connect();
    return () => {
      clearTimeout(retry);
      socket.onclose = null;
      socket.close();
    };
  }, [project.id]);
  return unread;
}

export default function Bell() {
  const { t } = useTranslation("notices");
  const [opened, { toggle, close }] = useDisclosure();
  const unread = useUnread();
  return (
    <Popover
      opened={opened}
      onDismiss={close}
      width={380}
      position="bottom-end"
      shadow="md"
      trapFocus
      returnFocus
    >
      <Indicator label={unread > 99 ? "99+" : unread} size={16} offset={4} disabled={!unread}>
        <Popover.Target>
          <ActionIcon
            size="lg"
            variant="subtle"
            color="gray"
            onClick={toggle}
            aria-label={unread ? t("unread", { count: unread }) : t("title")}
          >
            <BellIcon size={18} />
          </ActionIcon>
        </Popover.Target>
      </Indicator>
      <Popover.Dropdown p={0} maw="100vw">
        <Notices unread={unread} onLeave={close} />
      </Popover.Dropdown>
    </Popover>
  );
}

function Notices({ unread, onLeave }: { unread: number; onLeave: () => void }) {
  const { t } = useTranslation("notices");
  const router = useRouter();
  const [limit, setLimit] = useState(20);
  const notices = $api.useQuery(
    "get",
    "/api/notices",
    { params: { query: { limit } } },
    { placeholderData: (earlier) => earlier },
  );
  const read = useAction((ids: string[] | null) =>
    api.POST("/api/notices/read", { body: { ids } }),
  );

  function open(id: string, link: string | null) {
    read.mutate([id]);
    if (!link) return;
    onLeave();
    router.history.push(`/console${link}`);
  }

  return (
    <>
      <Group justify="space-between" px="sm" py="xs">
        <Text fw={600}>{t("title")}</Text>
        <Button
          variant="subtle"
          size="compact-sm"
          disabled={!unread}
          onClick={() => read.mutate(null)}
        >
          {t("readAll")}
        </Button>
      </Group>
      <Divider />
      <ScrollArea.Autosize mah={440}>
        <Loaded query={notices}>
          {({ items, next }) => (
            <>
              {!items.length && <EmptyState icon={BellIcon} title={t("none")} />}
              {items.map((notice) => (
                <NavLink
                  key={notice.id}
                  component="button"
                  onClick={() => open(notice.id, notice.link)}
                  label={<Text fw={notice.is_read ? 400 : 600}>{notice.title}</Text>}
                  description={
                    <>
                      <Text component="span" inherit lineClamp={3}>
                        {notice.message}
                      </Text>
                      <Time at={notice.created_at} />
                    </>
                  }
                  rightSection={!notice.is_read && <Badge>{t("new")}</Badge>}
                />
              ))}
              {next && limit < 1000 && (
                <Button variant="subtle" fullWidth onClick={() => setLimit(limit + 20)}>
                  {t("older")}
                </Button>
              )}
            </>
          )}
        </Loaded>
      </ScrollArea.Autosize>
    </>
  );
}
