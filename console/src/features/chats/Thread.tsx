import { ActionIcon, Button, Group, Text, Textarea } from "@mantine/core";
import { SendHorizontal } from "lucide-react";
import { type FormEvent, useState } from "react";
import { useTranslation } from "react-i18next";
import { $api, download, Loaded, serverText, TextLink, Time, useAction, useSession } from "@/kit";
import { Bubble, type ChatButton, type Message } from "./Bubble";
import classes from "./chats.module.css";
import { useChatTemplates } from "./templates";

const PAGE = 50;
const UNSENT = ["pending", "failed", "dead", "skipped"];

interface ThreadProps {
  chatId: string;
  /** Given, the chat is shown as the contact sees it. */
  onTap?: (button: ChatButton, message: Message) => void;
}

export function Thread({ chatId, onTap }: ThreadProps) {
  const { t } = useTranslation("chats");
  const seesRuns = useSession().can("runs:read");
  const [limit, setLimit] = useState(PAGE);
  const messages = $api.useQuery(
    "get",
    "/api/chats/{id}/messages",
    { params: { path: { id: chatId }, query: { limit } } },
    { refetchInterval: onTap ? 700 : 2_000, placeholderData: (earlier) => earlier },
  );
  const hasTemplates = Boolean(messages.data?.items.some((message) => message.template));
  const templates = useChatTemplates(chatId, hasTemplates).data?.items;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
    <div className={classes.thread} role="log" aria-label={t("messages")} tabIndex={0}>
      <Loaded query={messages}>
        {({ items, next }) => (
          <>
            {items.map((message) => (
              <Bubble
                key={message.direction + message.id}
                message={message}
                templates={templates}
                own={message.direction === (onTap ? "in" : "out")}
                onTap={onTap && ((button) => onTap(button, message))}
              >
                {message.has_media && <Download chatId={chatId} message={message} />}
                <Text size="xs" mt={2} opacity={0.8}>
                  {message.author && `${message.author} · `}
                  {message.run_id && !onTap && seesRuns && (
                    <>
                      <TextLink to="/runs/$id" params={{ id: message.run_id }} c="inherit">
                        {t("workflow")}
                      </TextLink>
                      {" · "}
                    </>
                  )}
                  <Time at={message.created_at} />
                  {message.status &&
                    (!onTap || UNSENT.includes(message.status)) &&
                    ` · ${t(`statuses.${message.status}`)}`}
                </Text>
                {message.reason && (
                  <Text size="xs" fw={600}>
                    {serverText(message.reason)}
                  </Text>
                )}
              </Bubble>
            ))}
            {next && limit < 1000 && (
              <Button variant="subtle" size="xs" flex="none" onClick={() => setLimit(limit + PAGE)}>
                {t("older")}
              </Button>
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}

function Download({ chatId, message }: { chatId: string; message: Message }) {
  const { t } = useTranslation("chats");
  const url = `/api/chats/${chatId}/messages/${message.id}/media`;
  const saving = useAction(() => download(url, `${message.kind}-${message.id}`));
  return (
    <Button
      variant="default"
      size="xs"
      my={4}
      loading={saving.isPending}
      onClick={() => saving.mutate()}
    >
      {t("download")}
    </Button>
  );
}

/** Enter sends, and Shift+Enter breaks the line. What was typed stays until it is accepted. */
export function Composer({
  label,
  send,
}: {
  label: string;
  send: (text: string) => Promise<unknown>;
}) {
  const { t } = useTranslation("chats");
  const [text, setText] = useState("");
  const sending = useAction(async (typed: string) => {
    await send(typed);
    setText((now) => (now.startsWith(typed) ? now.slice(typed.length) : now));
  });
  function submit(event: FormEvent) {
    event.preventDefault();
    if (text.trim() && !(sending.isPending && sending.variables === text)) sending.mutate(text);
  }
  return (
    <form className={classes.composer} onSubmit={submit}>
      <Group gap="xs" wrap="nowrap" align="flex-end">
        <Textarea
          flex={1}
          autosize
          maxRows={6}
          aria-label={label}
          placeholder={label}
          value={text}
          onChange={({ target }) => setText(target.value)}
          onKeyDown={(event) =>
            event.key === "Enter" &&
            !event.shiftKey &&
            !event.nativeEvent.isComposing &&
            submit(event)
          }
        />
        <ActionIcon
          type="submit"
          variant="filled"
          color="brand"
          size={36}
          aria-label={t("send")}
          disabled={!text.trim()}
        >
          <SendHorizontal size={17} />
        </ActionIcon>
      </Group>
    </form>
  );
}
