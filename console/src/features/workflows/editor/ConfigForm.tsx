import { Alert, Button, Stack } from "@mantine/core";
import { ChevronDown, ChevronRight, CircleAlert, TriangleAlert } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { type JsonSchema, SchemaForm } from "@/kit";
import type { Json } from "../model/document";
import { advancedFields } from "../words/cards";
import { lookOf } from "../words/looks";
import { fieldTitle, formSchema } from "./formSchema";
import type { Problem } from "./problems";

interface FormProps {
  /** As a `Look` names it. */
  type: string;
  schema: JsonSchema;
  value: Json;
  onChange: (value: Json) => void;
  problems: Problem[];
  disabled: boolean;
  omit?: string[];
  /** Further controls under "More options". */
  more?: ReactNode;
}

export function ProblemNotes({ problems }: { problems: Problem[] }) {
  return problems.map(({ severity, message, path }) => (
    <Alert
      key={path + message}
      role="status"
      p="xs"
      color={severity === "error" ? "red" : "yellow"}
      icon={severity === "error" ? <CircleAlert size={16} /> : <TriangleAlert size={16} />}
    >
      {path && path !== "action_type" && <b>{fieldTitle(path.split(".")[0])}: </b>}
      {message}
    </Alert>
  ));
}

/** The form for an action, a trigger or the workflow's own fields. */
export function ConfigForm({
  type,
  schema: given,
  value,
  onChange,
  problems,
  disabled,
  omit = [],
  more,
}: FormProps) {
  const { t } = useTranslation("workflows");
  const schema = useMemo(() => formSchema(given), [given]);
  const names = Object.keys(schema.properties ?? {});
  const fieldOf = (problem: Problem) => problem.path.split(".")[0];
  const isFilled = (name: string) => String(value[name] ?? "") !== "";
  const unused = (lookOf(type).unused?.(value) ?? []).filter((name) => !isFilled(name));
  const shown = names.filter((name) => !omit.includes(name) && !unused.includes(name));
  const advanced = advancedFields(type, schema).filter((name) => shown.includes(name));
  const faults = problems.filter((one) => one.severity === "error" && shown.includes(fieldOf(one)));
  const [wanted, setWanted] = useState(() => advanced.some(isFilled));
  const opened = wanted || faults.some((one) => advanced.includes(fieldOf(one)));

  // A cleared field leaves the document, unless null means something there.
  const change = (next: Json) =>
    onChange(
      Object.fromEntries(
        Object.entries(next).filter(
          ([name, one]) =>
            one !== undefined && (one !== null || schema.properties?.[name]?.default !== null),
        ),
      ),
    );
  const form = (fields: string[]) =>
    fields.length > 0 && (
      <SchemaForm
        {...{ schema, value, faults, disabled }}
        onChange={change}
        omit={names.filter((name) => !fields.includes(name))}
      />
    );
  const Chevron = opened ? ChevronDown : ChevronRight;
  return (
    <Stack>
      {form(shown.filter((name) => !advanced.includes(name)))}
      <ProblemNotes problems={problems.filter((one) => !faults.includes(one))} />
      {(advanced.length > 0 || more) && (
        <div>
          <Button
            variant="subtle"
            color="gray"
            size="compact-sm"
            ml={-8}
            aria-expanded={opened}
            leftSection={<Chevron size={15} />}
            onClick={() => setWanted(!opened)}
          >
            {t("form.more")}
          </Button>
        </div>
      )}
      {opened && form(advanced)}
      {opened && more}
    </Stack>
  );
}
