import { ActionIcon, Button, Checkbox, Group, Input, Stack, TextInput } from "@mantine/core";
import { Plus, X } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { WidgetProps } from "@/kit";

interface Option {
  id: string;
  label: string;
  require_comment?: boolean;
  requireComment?: boolean;
}

const DEFAULTS: Option[] = [
  { id: "approve", label: "Approve" },
  { id: "reject", label: "Reject" },
];

/** A row for each of a task's options. With none of its own, it shows those that it will get. */
export default function OptionsWidget({ input, value, onChange }: WidgetProps<Option[]>) {
  const { t } = useTranslation("tasks");
  const { label, error, disabled } = input;
  const options = (value?.length ? value : DEFAULTS).map(
    ({ requireComment, ...option }): Option => ({ require_comment: requireComment, ...option }),
  );
  const change = (index: number, part: Partial<Option>) =>
    onChange(options.with(index, { ...options[index], ...part }));
  return (
    <Input.Wrapper {...{ label, error }} labelElement="div" description={t("option.hint")}>
      <Stack gap="xs" mb={4}>
        {options.map((option, index) => (
          <Group key={index} gap="xs">
            {(["label", "id"] as const).map((part) => (
              <TextInput
                key={part}
                flex="1 1 110px"
                aria-label={t(`option.${part}`)}
                placeholder={t(`option.${part}`)}
                disabled={disabled}
                value={option[part]}
                onChange={({ target }) => change(index, { [part]: target.value })}
              />
            ))}
            <Checkbox
              label={t("option.comment")}
              disabled={disabled}
              checked={Boolean(option.require_comment)}
              onChange={({ target }) => change(index, { require_comment: target.checked })}
            />
            <ActionIcon
              variant="subtle"
              color="gray"
              aria-label={t("option.remove", { label: option.label })}
              disabled={disabled || options.length === 1}
              onClick={() => onChange(options.toSpliced(index, 1))}
            >
              <X size={15} />
            </ActionIcon>
          </Group>
        ))}
        <Button
          variant="default"
          size="xs"
          mr="auto"
          leftSection={<Plus size={14} />}
          disabled={disabled}
          onClick={() => onChange([...options, { id: "", label: "" }])}
        >
          {t("option.add")}
        </Button>
      </Stack>
    </Input.Wrapper>
  );
}
