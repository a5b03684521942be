import { ActionIcon, Tooltip } from "@mantine/core";
import { Panel, useReactFlow } from "@xyflow/react";
import { type LucideIcon, Maximize, ZoomIn, ZoomOut } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import classes from "./graph.module.css";

export function Tool(props: {
  label: string;
  Icon: LucideIcon;
  onClick: () => void;
  disabled?: boolean;
}) {
  const { label, Icon, ...button } = props;
  return (
    <Tooltip label={label}>
      <ActionIcon aria-label={label} bg={props.disabled ? "transparent" : undefined} {...button}>
        <Icon size={16} />
      </ActionIcon>
    </Tooltip>
  );
}

export function Controls({ children }: { children?: ReactNode }) {
  const { t } = useTranslation("workflows");
  const flow = useReactFlow();
  return (
    <Panel position="bottom-left" className={classes.controls}>
      <Tool label={t("graph.zoomOut")} Icon={ZoomOut} onClick={() => flow.zoomOut()} />
      <Tool label={t("graph.zoomIn")} Icon={ZoomIn} onClick={() => flow.zoomIn()} />
      <Tool label={t("graph.fit")} Icon={Maximize} onClick={() => flow.fitView({ maxZoom: 1 })} />
      {children}
    </Panel>
  );
}
