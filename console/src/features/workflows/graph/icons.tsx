import { ThemeIcon } from "@mantine/core";
import {
  Bell,
  BellRing,
  CalendarClock,
  CircleHelp,
  CornerDownRight,
  Database,
  Flag,
  Gavel,
  GitFork,
  Globe,
  Hand,
  Hash,
  Layers,
  LayoutTemplate,
  ListTree,
  type LucideIcon,
  Mail,
  MessageCircle,
  MessageCircleMore,
  MessageSquare,
  MessageSquareText,
  MousePointerClick,
  Network,
  Radar,
  Receipt,
  Send,
  Shuffle,
  Smartphone,
  Split,
  Tag,
  Timer,
  UserCheck,
  UserPen,
  Users,
  Webhook,
  Zap,
} from "lucide-react";
import type { Definitions, Preset } from "../definitions";

export const CATEGORIES = {
  communication: { color: "blue", Icon: Send },
  flow: { color: "grape", Icon: Split },
  time: { color: "orange", Icon: Timer },
  crm: { color: "teal", Icon: Users },
  data: { color: "cyan", Icon: Database },
};

// Listed, because the whole set would outweigh the editor. Any other gets its category's.
const ICONS: Record<string, LucideIcon | undefined> = {
  Bell,
  BellRing,
  CalendarClock,
  CornerDownRight,
  Flag,
  Globe,
  Gavel,
  GitFork,
  LayoutTemplate,
  ListTree,
  MessageCircleMore,
  MessageSquareText,
  MousePointerClick,
  Hand,
  Hash,
  Layers,
  Mail,
  MessageCircle,
  MessageSquare,
  Network,
  Radar,
  Receipt,
  Shuffle,
  Smartphone,
  Tag,
  UserCheck,
  UserPen,
  Users,
  Webhook,
};

function Tile({ Icon, color, size = 34 }: { Icon: LucideIcon; color: string; size?: number }) {
  return (
    <ThemeIcon component="span" variant="light" color={color} size={size} radius="md">
      <Icon size={size / 2} />
    </ThemeIcon>
  );
}

export function PresetIcon({ preset, size }: { preset: Preset | undefined; size?: number }) {
  if (!preset) return <Tile Icon={CircleHelp} color="gray" size={size} />;
  const { color, Icon } = CATEGORIES[preset.ui_category];
  const name = preset.icon.replace(/(?:^|-)(.)/g, (_, letter) => letter.toUpperCase());
  return <Tile Icon={ICONS[name] ?? Icon} color={color} size={size} />;
}

export function ActionIconTile(props: { type: string; definitions: Definitions; size?: number }) {
  const preset = props.definitions.presets.find((one) => one.action_type === props.type);
  return <PresetIcon preset={preset} size={props.size} />;
}

export const TriggerIcon = ({ size }: { size?: number }) => (
  <Tile Icon={Zap} color="brand" size={size} />
);
