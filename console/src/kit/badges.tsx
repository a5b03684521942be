import { Badge, Group } from "@mantine/core";
import { Bell, Hash, Mail, MessageCircle, MessageSquare, Plug, Webhook } from "lucide-react";
import { useTranslation } from "react-i18next";
import { humanize } from "@/i18n";

const STATUSES_BY_COLOR = {
  green: ["completed", "sent", "delivered", "read", "ok", "published", "active"],
  blue: ["running", "pending", "open", "scheduled"],
  violet: ["waiting", "waiting_for_reply"],
  orange: ["paused", "throttled", "retrying"],
  red: ["failed", "dead", "bounced", "broken", "paused_error"],
};

export function StatusBadge(props: { status: string; label?: string; color?: string }) {
  const { t } = useTranslation();
  const known = Object.entries(STATUSES_BY_COLOR).find(([, all]) => all.includes(props.status));
  return (
    <Badge color={props.color ?? known?.[0] ?? "gray"} miw="max-content">
      {props.label ?? t(`statuses.${props.status}`, humanize(props.status))}
    </Badge>
  );
}

const CHANNEL_ICONS: Record<string, typeof Mail> = {
  email: Mail,
  push: Bell,
  sms: MessageSquare,
  whatsapp: MessageCircle,
  webhook: Webhook,
  chat: Hash,
};

export function ChannelLabel({ channel }: { channel: string }) {
  const { t } = useTranslation();
  const Icon = CHANNEL_ICONS[channel] ?? Plug;
  return (
    <Group
      gap={7}
      wrap="nowrap"
      component="span"
      display="inline-flex"
      style={{ verticalAlign: "top" }}
    >
      <Icon size={15} opacity={0.7} />
      {t(`channels.${channel}`, humanize(channel))}
    </Group>
  );
}
