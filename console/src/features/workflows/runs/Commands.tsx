import { Button } from "@mantine/core";
import { Ban, Pause, Play, RotateCw, SkipForward } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api, confirm, useAction, useSession } from "@/kit";

const ICONS = { retry: RotateCw, skip: SkipForward, pause: Pause, resume: Play, cancel: Ban };
type Command = keyof typeof ICONS;

interface CommandsProps {
  of: "executions" | "runs";
  id: string;
  paused: boolean;
  /** How many runs are stopped by an error. */
  stuck: number;
}

/** What an operator can do to an execution or a run that has not ended. */
export function Commands({ of, id, paused, stuck }: CommandsProps) {
  const { t } = useTranslation("workflows");
  const { can } = useSession();
  const send = useAction((command: Command) =>
    api.POST(`/api/${of}/{id}/{command}`, { params: { path: { id, command } } }),
  );
  if (!can("runs:control")) return null;
  const label = (command: Command) =>
    t(`commands.${of}.${command}`, { count: stuck, defaultValue: t(`commands.${command}`) });
  async function ask(command: Command) {
    const question = {
      title: t("commands.confirm", { name: label(command) }),
      message: t(`commands.${command}Hint`),
      confirmLabel: label(command),
    };
    const isGrave = command === "cancel" || command === "skip";
    if (!isGrave || (await confirm({ ...question, danger: command === "cancel" })))
      send.mutate(command);
  }
  const offered: Command[] = [
    ...(stuck ? (["retry", "skip"] as const) : []),
    paused ? "resume" : "pause",
    "cancel",
  ];
  return offered.map((command) => {
    const Icon = ICONS[command];
    return (
      <Button
        key={command}
        variant={command === "resume" ? "filled" : "default"}
        leftSection={<Icon size={14} />}
        disabled={send.isPending}
        onClick={() => ask(command)}
      >
        {label(command)}
      </Button>
    );
  });
}
