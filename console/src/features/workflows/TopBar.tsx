import { Group, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import classes from "./workflows.module.css";

interface BarProps {
  /** The link to the page above. */
  up: ReactNode;
  title: string;
  status?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

/** A slim header, for pages that give their room to the canvas. */
export function TopBar({ up, title, status, actions, children }: BarProps) {
  useDocumentTitle(`${title} · Rumbo`);
  return (
    <div className={classes.bar}>
      <Group justify="space-between" gap="xs" mih={52} py={8}>
        <Group gap={8} wrap="nowrap" miw={0}>
          {up}
          <ChevronRight size={14} opacity={0.5} />
          <Title order={1} size="h2" lineClamp={1}>
            {title}
          </Title>
          {status}
        </Group>
        <Group gap="xs">{actions}</Group>
      </Group>
      {children}
    </div>
  );
}
