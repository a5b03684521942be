import { Button, Group, Stack, Text, TextInput } from "@mantine/core";
import { useDebouncedValue, useSessionStorage } from "@mantine/hooks";
import { Smartphone } from "lucide-react";
import { useTranslation } from "react-i18next";
import { $api, ApiError, api, ButtonLink, EmptyState, faultAt, PageHeader, useAction } from "@/kit";
import type { ChatButton, Message } from "./Bubble";
import classes from "./chats.module.css";
import { Composer, Thread } from "./Thread";

const newContact = () => ({ name: "Ana", phone: `+5025555${String(Math.random()).slice(2, 6)}` });

export default function Simulator() {
  const { t } = useTranslation("chats");
  const [contact, setContact] = useSessionStorage({
    key: "rumbo.simulated",
    defaultValue: newContact(),
    getInitialValueInEffect: false,
  });
  const [phone] = useDebouncedValue(contact.phone, 300);
  const found = $api.useQuery(
    "get",
    "/api/simulator/chat",
    { params: { query: { phone } } },
    { refetchInterval: ({ state }) => (state.data?.chat || state.error ? false : 700) },
  );
  const chat = found.data?.chat;
  const faults =
    (found.error as unknown) instanceof ApiError ? (found.error as unknown as ApiError).errors : [];
  const say = (message: { text: string; button_id?: string; replying_to?: string }) =>
    api.POST("/api/simulator/messages", {
      body: { phone: contact.phone, name: contact.name.trim() || null, ...message },
    });
  const tap = useAction(([button, message]: [ChatButton, Message]) =>
    say({ text: button.title, button_id: button.id, replying_to: message.id }),
  );
  return (
    <>
      <PageHeader title={t("simulator")} description={t("simulatorHint")} />
      <Group align="flex-start" gap="xl">
        <div className={`${classes.pane} ${classes.phone}`}>
          {chat ? (
            <Thread
              key={chat.id}
              chatId={chat.id}
              onTap={(button, message) => tap.mutate([button, message])}
            />
          ) : (
            <div className={classes.thread} style={{ justifyContent: "center" }}>
              <EmptyState icon={Smartphone} title={t("sayHello")} description={t("sayHelloHint")} />
            </div>
          )}
          <Composer label={t("writeAsContact")} send={(text) => say({ text })} />
        </div>
        <Stack w={300}>
          <TextInput
            label={t("name")}
            value={contact.name}
            onChange={({ target }) => setContact({ ...contact, name: target.value })}
          />
          <TextInput
            label={t("phone")}
            description={t("phoneHint")}
            error={faultAt(faults, "phone")}
            value={contact.phone}
            onChange={({ target }) => setContact({ ...contact, phone: target.value })}
          />
          <Button variant="default" onClick={() => setContact(newContact())}>
            {t("newContact")}
          </Button>
          {chat && (
            <ButtonLink to="/inbox" search={{ chat: chat.id }} variant="default">
              {t("inInbox")}
            </ButtonLink>
          )}
          <Text c="dimmed" size="xs">
            {t("cooldownHint")}
          </Text>
        </Stack>
      </Group>
    </>
  );
}
