import { Text, ThemeIcon } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { ChevronRight, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import classes from "./Home.module.css";

interface ItemProps {
  icon: LucideIcon;
  to: string;
  params?: Record<string, string>;
  search?: Record<string, string>;
  title: string;
  description?: ReactNode;
  color?: string;
}

export function AttentionItem({
  icon: Icon,
  title,
  description,
  color = "orange",
  ...target
}: ItemProps) {
  return (
    <Link {...target} className={classes.item}>
      <ThemeIcon variant="light" color={color} radius="xl" size={32}>
        <Icon size={15} />
      </ThemeIcon>
      <div>
        <Text fw={500} lh={1.35}>
          {title}
        </Text>
        <Text size="xs" c="dimmed" lineClamp={2}>
          {description}
        </Text>
      </div>
      <ChevronRight size={15} opacity={0.5} />
    </Link>
  );
}
