import { ActionIcon, Button, Group, Input, NativeSelect, Stack, TextInput } from "@mantine/core";
import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";

const KINDS = ["text", "number", "boolean", "json"] as const;
type Kind = (typeof KINDS)[number];
type Row = { key: string; kind: Kind; text: string };

function rowOf([key, value]: [string, unknown]): Row {
  if (typeof value === "string") return { key, kind: "text", text: value };
  const kind = KINDS.find((one) => one === typeof value) ?? "json";
  return { key, kind, text: JSON.stringify(value) };
}

/** Undefined while the text is not yet a value of its kind. */
function parsed({ kind, text }: Row): unknown {
  if (kind === "text") return text;
  if (kind === "boolean") return text === "true";
  if (kind === "number") return text.trim() ? Number(text) : undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

interface EditorProps {
  value?: Record<string, unknown> | null;
  onChange: (value: Record<string, unknown>) => void;
  label?: ReactNode;
  description?: ReactNode;
  error?: ReactNode;
  disabled?: boolean;
  /** Every value is text, as in headers. Otherwise each row has a type, so "007" can stay text. */
  textOnly?: boolean;
  /** Another control for text values. */
  renderText?: (text: string, onChange: (text: string) => void, label: string) => ReactNode;
}

export function KeyValueEditor(props: EditorProps) {
  const { value, onChange, label, description, error, disabled, textOnly, renderText } = props;
  const { t } = useTranslation();
  // Half-typed rows have no place in the value, so rows last until it changes from outside.
  const [draft, setDraft] = useState({ of: "", rows: [] as Row[] });
  const current = draft.of === JSON.stringify(value ?? {});
  const rows = current ? draft.rows : Object.entries(value ?? {}).map(rowOf);

  function setRows(next: Row[]) {
    const named = next.filter((row) => row.key.trim());
    const object = Object.fromEntries(
      named.map((row) => [row.key.trim(), parsed(row) ?? (row.text === "null" ? null : row.text)]),
    );
    setDraft({ of: JSON.stringify(object), rows: next });
    onChange(object);
  }

  /** Shows the problem, and keeps the surrounding form from being sent with it. */
  const refusing = (problem: string | false) => ({
    error: problem,
    ref: (input: HTMLInputElement | null) => input?.setCustomValidity(problem || ""),
  });

  function valueInput(row: Row, setText: (text: string) => void) {
    const name = `${t("value")}: ${row.key}`;
    if (row.kind === "text" && renderText) return renderText(row.text, setText, name);
    const input = {
      "aria-label": name,
      disabled,
      value: row.text,
      onChange: (event: { target: { value: string } }) => setText(event.target.value),
    };
    if (row.kind === "boolean") {
      return (
        <NativeSelect
          {...input}
          data={[
            { value: "false", label: t("no") },
            { value: "true", label: t("yes") },
          ]}
        />
      );
    }
    if (row.kind === "number") return <TextInput {...input} type="number" step="any" required />;
    return (
      <TextInput
        {...input}
        placeholder={t("value")}
        {...refusing(parsed(row) === undefined && t("invalidJson"))}
      />
    );
  }

  return (
    <Input.Wrapper label={label} labelElement="div" description={description} error={error}>
      <Stack gap={6} align="stretch">
        {rows.map((row, index) => {
          const change = (part: Partial<Row>) => setRows(rows.with(index, { ...row, ...part }));
          const repeated = rows
            .slice(0, index)
            .some((one) => one.key && one.key.trim() === row.key.trim());
          return (
            <Group key={index} gap={6} wrap="nowrap" align="flex-start">
              <TextInput
                flex={2}
                aria-label={`${t("name")} ${index + 1}`}
                placeholder={t("name")}
                disabled={disabled}
                value={row.key}
                onChange={({ target }) => change({ key: target.value })}
                {...refusing(repeated && t("repeatedKey"))}
              />
              {!textOnly && (
                <NativeSelect
                  w={104}
                  aria-label={`${t("type")}: ${row.key}`}
                  disabled={disabled}
                  data={KINDS.map((kind) => ({ value: kind, label: t(`kinds.${kind}`) }))}
                  value={row.kind}
                  onChange={({ target }) => change({ kind: target.value as Kind })}
                />
              )}
              <div style={{ flex: 3, minWidth: 0 }}>
                {valueInput(row, (text) => change({ text }))}
              </div>
              <ActionIcon
                mt={4}
                aria-label={`${t("remove")} ${row.key}`}
                disabled={disabled}
                onClick={() => setRows(rows.toSpliced(index, 1))}
              >
                <X size={15} />
              </ActionIcon>
            </Group>
          );
        })}
        <div>
          <Button
            variant="default"
            size="xs"
            leftSection={<Plus size={14} />}
            disabled={disabled}
            onClick={() => setRows([...rows, { key: "", kind: "text", text: "" }])}
          >
            {t("add")}
          </Button>
        </div>
      </Stack>
    </Input.Wrapper>
  );
}
