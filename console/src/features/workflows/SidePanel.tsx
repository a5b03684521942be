import { CloseButton, Group, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import classes from "./workflows.module.css";

interface PanelProps {
  title: string;
  icon?: ReactNode;
  tools?: ReactNode;
  onClose: () => void;
  children: ReactNode;
}

export function SidePanel({ title, icon, tools, onClose, children }: PanelProps) {
  const { t } = useTranslation();
  return (
    <section className={classes.panel} aria-label={title} data-panel>
      <Group className={classes.panelHead} gap={2} wrap="nowrap">
        {icon}
        <Title order={2} ml={icon ? 8 : 0} mr="auto" lineClamp={1}>
          {title}
        </Title>
        {tools}
        <CloseButton aria-label={t("close")} onClick={onClose} />
      </Group>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and may hold no control. */}
      <div className={classes.panelBody} tabIndex={0}>
        {children}
      </div>
    </section>
  );
}
