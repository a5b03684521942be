import { Radio, Stack } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";

type Terms = Record<string, unknown>;

const ESCALATION = ["escalate_to_role", "escalate_to_member", "escalate_after_minutes"];
const FIELDS = { wait: [] as string[], escalate: ESCALATION, expire: ["escalate_after_minutes"] };
type IfLate = keyof typeof FIELDS;

function ifLateOf(task: Terms): IfLate {
  if (task.escalate_after_minutes == null) return "wait";
  return task.escalate_to_role || task.escalate_to_member ? "escalate" : "expire";
}

interface Props {
  task: Terms;
  onChange: (task: Terms) => void;
  /** The controls for these fields of the task. */
  fields: (names: string[]) => ReactNode;
}

/** The API reads what happens to a late task from three fields. Here it is one choice. */
export function Deadline({ task, onChange, fields }: Props) {
  const { t } = useTranslation("tasks");
  const [ifLate, setIfLate] = useState(() => ifLateOf(task));
  const choose = (chosen: IfLate) => {
    setIfLate(chosen);
    // With nobody to escalate to, it would expire instead.
    const all = {
      ...task,
      escalate_after_minutes: task.escalate_after_minutes ?? 0,
      escalate_to_role: "admin",
    };
    const dropped = ESCALATION.filter((name) => !FIELDS[chosen].includes(name));
    onChange(Object.fromEntries(Object.entries(all).filter(([name]) => !dropped.includes(name))));
  };
  return (
    <>
      {fields(["due_in_minutes"])}
      <Radio.Group label={t("ifLate")} value={ifLate} onChange={(one) => choose(one as IfLate)}>
        <Stack gap="xs" mt={6}>
          {Object.keys(FIELDS).map((one) => (
            <Radio key={one} value={one} label={t(`rules.ifLate.${one}`)} />
          ))}
        </Stack>
      </Radio.Group>
      {ifLate !== "wait" && fields(FIELDS[ifLate])}
    </>
  );
}
