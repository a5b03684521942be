import {
  ActionIcon,
  Autocomplete,
  Button,
  Group,
  NumberInput,
  Paper,
  Stack,
  Text,
} from "@mantine/core";
import { Plus, X } from "lucide-react";
import { useTranslation } from "react-i18next";
import { PeriodInput } from "@/features/workflows/widgets/PeriodInput";
import { KeyValueEditor, type Schemas } from "@/kit";

type Assumption = Schemas["Assumption"];
type Question = Schemas["OpenQuestion"];
type Fields = Record<string, unknown>;
type Named = { id: string; title?: string };

const buttonsOf = ({ config }: Question) =>
  ((config.buttons ?? []) as Named[]).map((one) => one.title ?? one.id);
const outcomesOf = ({ config }: Question) =>
  ((config.options ?? []) as Named[]).map((one) => one.id);

function begin(question: Question, percent: number): Assumption {
  const { step, action, kind, config } = question;
  const given = {
    reply: buttonsOf(question)[0] ?? "",
    event: { name: config.event, data: {} },
    decision: { outcome: outcomesOf(question)[0] },
    response: question.action_type === "http.request" ? {} : [{}],
  };
  return { step, action, percent, [kind]: given[kind] };
}

interface Props {
  questions: Question[];
  value: Assumption[];
  onChange: (assumptions: Assumption[]) => void;
}

/** One block per action that waits for the outside world. */
export function Assumptions({ questions, value, onChange }: Props) {
  const { t } = useTranslation("insights");
  return questions.map((question) => {
    const isHere = (one: Assumption) =>
      one.step === question.step && one.action === question.action;
    const left = value.filter(isHere).reduce((rest, one) => rest - (one.percent ?? 100), 100);
    const name = question.config.event ?? question.step;
    return (
      <Paper key={`${question.step} ${question.action}`} withBorder p="sm">
        <Stack gap="xs">
          <Group justify="space-between">
            <div>
              <Text fw={500}>{t(`assume.waits.${question.kind}`, { name })}</Text>
              <Text c="dimmed" size="xs">
                {t("assume.rest", { percent: Math.max(left, 0) })}
              </Text>
            </div>
            <Button
              variant="default"
              size="xs"
              leftSection={<Plus size={14} />}
              disabled={left <= 0}
              onClick={() => onChange([...value, begin(question, Math.min(left, 50))])}
            >
              {t("assume.add")}
            </Button>
          </Group>
          {value.map(
            (one, at) =>
              isHere(one) && (
                <Row
                  key={at}
                  question={question}
                  value={one}
                  onChange={(change) =>
                    onChange(value.map((other) => (other === one ? { ...one, ...change } : other)))
                  }
                  onRemove={() => onChange(value.filter((other) => other !== one))}
                />
              ),
          )}
        </Stack>
      </Paper>
    );
  });
}

interface RowProps {
  question: Question;
  value: Assumption;
  onChange: (change: Partial<Assumption>) => void;
  onRemove: () => void;
}

function Row({ question, value, onChange, onRemove }: RowProps) {
  const { t } = useTranslation("insights");
  const { event, response } = value;
  const label = t(`assume.given.${question.kind}`);
  return (
    <Group align="flex-start" gap="sm">
      <NumberInput
        label={t("assume.percent")}
        w={110}
        min={1}
        max={100}
        suffix="%"
        value={value.percent}
        onChange={(percent) => onChange({ percent: Number(percent) })}
      />
      <div style={{ flex: 1, minWidth: 220 }}>
        {question.kind === "reply" && (
          <Autocomplete
            label={label}
            data={buttonsOf(question)}
            value={value.reply ?? ""}
            onChange={(reply) => onChange({ reply })}
          />
        )}
        {question.kind === "decision" && (
          <Autocomplete
            label={label}
            data={outcomesOf(question)}
            filter={({ options }) => options}
            value={value.decision?.outcome ?? ""}
            onChange={(outcome) => onChange({ decision: { outcome } })}
          />
        )}
        {event && (
          <KeyValueEditor
            label={label}
            value={event.data ?? {}}
            onChange={(data) => onChange({ event: { ...event, data } })}
          />
        )}
        {question.kind === "response" && (
          <KeyValueEditor
            label={label}
            value={(Array.isArray(response) ? response[0] : response) as Fields}
            onChange={(one) => onChange({ response: Array.isArray(response) ? [one] : one })}
          />
        )}
      </div>
      {question.kind !== "response" && (
        <PeriodInput
          label={t("assume.after")}
          value={value.after ?? { unit: "hours" }}
          onChange={(after) =>
            onChange({ after: after.duration ? (after as Assumption["after"]) : undefined })
          }
        />
      )}
      <ActionIcon variant="subtle" color="gray" mt={28} aria-label={t("remove")} onClick={onRemove}>
        <X size={15} />
      </ActionIcon>
    </Group>
  );
}
