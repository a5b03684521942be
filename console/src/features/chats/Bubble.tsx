import { Button, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Schemas } from "@/kit";
import classes from "./chats.module.css";
import { type Component, wordingOf } from "./templates";

export type Message = Schemas["ChatMessage"];
export type ChatButton = Schemas["ChatButton"];

interface BubbleProps {
  message: Partial<Message>;
  /** The approved ones, which give a template its wording. */
  templates?: readonly Schemas["WhatsAppTemplate"][];
  own?: boolean;
  onTap?: (button: ChatButton) => void;
  children?: ReactNode;
}

/** What to call a message that is more than text, such as a photo. */
export function useKindLabel() {
  const { t } = useTranslation("chats");
  return (kind = "text", name?: string | null) =>
    ["text", "button"].includes(kind) ? "" : t([`kinds.${kind}`, "kinds.unsupported"], { name });
}

export function Bubble({ message: sent, templates, own, onTap, children }: BubbleProps) {
  const { name, language, components = [] } = sent.template ?? {};
  const approved = templates?.find((one) => one.name === name && one.language === language?.code);
  const message = name
    ? { ...sent, ...wordingOf(approved, components as unknown as Component[]) }
    : sent;
  const label = useKindLabel()(message.kind, name);
  return (
    <div className={classes.bubble} data-own={own || undefined}>
      {label && (
        <Text size="xs" fs="italic">
          {label}
        </Text>
      )}
      {message.header && <Text fw={600}>{message.header}</Text>}
      <Text>{message.text}</Text>
      {message.footer && <Text size="xs">{message.footer}</Text>}
      {Boolean(message.buttons?.length) && (
        <Stack gap={4} my={6}>
          {message.buttons?.map((button) =>
            onTap ? (
              <Button key={button.id} variant="light" size="xs" onClick={() => onTap(button)}>
                {button.title}
              </Button>
            ) : (
              <Button
                key={button.id}
                component="span"
                variant="default"
                size="xs"
                style={{ pointerEvents: "none" }}
              >
                {button.title}
              </Button>
            ),
          )}
        </Stack>
      )}
      {children}
    </div>
  );
}
