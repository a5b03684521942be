import { ActionIcon, Button, Group, Input, Paper, Stack, Text } from "@mantine/core";
import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Fault } from "@/kit";
import { faultAt } from "@/kit/forms";
import { isObject, type Json } from "../model/document";
import { useVariables, type Variable, Variables } from "./names";
import { Predicate } from "./Predicate";

interface ListProps {
  value: readonly unknown[] | undefined;
  onChange: (conditions: Json[]) => void;
  /** The server's faults, and the path that it gives this filter. */
  faults?: readonly Fault[];
  path?: string;
  disabled?: boolean;
  /** Does not offer to compare a field with a variable. */
  fixedValues?: boolean;
}

interface BuilderProps extends ListProps {
  label?: ReactNode;
  description?: ReactNode;
  withAsterisk?: boolean;
  /** The fields to offer, in place of those of the surrounding workflow. */
  variables?: Variable[];
  /** Narrows the fields on offer. */
  offers?: (path: string) => boolean;
}

/** Conditions that must all hold, with groups of alternatives among them. */
export function FilterBuilder({
  label,
  description,
  withAsterisk,
  variables,
  offers,
  ...list
}: BuilderProps) {
  const inherited = useVariables();
  const offered = (variables ?? inherited).filter((one) => offers?.(one.path) ?? true);
  const { faults = [], path = "conditions" } = list;
  const error = faultAt(
    faults.filter((one) => one.path === path),
    path,
  );
  return (
    <Input.Wrapper {...{ label, description, withAsterisk, error }} labelElement="div">
      <Variables value={offered}>
        <Conditions {...list} path={path} joiner="all" />
      </Variables>
    </Input.Wrapper>
  );
}

const blank = (): Json => ({ operator: "eq" });

function Conditions({
  value,
  onChange,
  faults = [],
  path,
  disabled,
  fixedValues,
  joiner,
  nested,
}: ListProps & { joiner: "all" | "any"; nested?: boolean }) {
  const { t } = useTranslation("workflows");
  const conditions = (Array.isArray(value) ? value : []).map((one) =>
    isObject(one) ? one : blank(),
  );
  const add = (label: string, condition: Json) => (
    <Button
      variant="subtle"
      size="compact-xs"
      leftSection={<Plus size={13} />}
      onClick={() => onChange([...conditions, condition])}
    >
      {t(label)}
    </Button>
  );
  return (
    <Stack gap={6}>
      {conditions.map((condition, index) => {
        const inner = (["any", "all"] as const).find((key) => key in condition);
        const own = `${path}.${index}`;
        const set = (next?: Json) =>
          onChange(next ? conditions.with(index, next) : conditions.toSpliced(index, 1));
        const error = !inner && faultAt(faults, own);
        return (
          <div key={index}>
            {index > 0 && (
              <Text size="xs" fw={600} c="dimmed" mb={6}>
                {t(`filter.${joiner}`)}
              </Text>
            )}
            <Paper withBorder p={8} pr={4} bg={inner ? undefined : "var(--rumbo-sunken)"}>
              <Group gap={2} wrap="nowrap" align="flex-start">
                {inner ? (
                  <Stack flex={1} miw={0}>
                    <Conditions
                      {...{ faults, disabled, fixedValues }}
                      nested
                      joiner={inner}
                      path={`${own}.${inner}`}
                      value={condition[inner] as unknown[]}
                      onChange={(list) => set(list.length ? { [inner]: list } : undefined)}
                    />
                  </Stack>
                ) : (
                  <Predicate value={condition} onChange={set} {...{ disabled, fixedValues }} />
                )}
                {!disabled && !inner && (
                  <ActionIcon mt={4} aria-label={t("filter.remove")} onClick={() => set()}>
                    <X size={14} />
                  </ActionIcon>
                )}
              </Group>
              {error && <Input.Error mt={6}>{error}</Input.Error>}
            </Paper>
          </div>
        );
      })}
      {disabled ? (
        !conditions.length && <Text c="dimmed">{t("none")}</Text>
      ) : (
        <Group gap={4}>
          {add(joiner === "any" ? "filter.addAlternative" : "filter.add", blank())}
          {!nested && add("filter.addGroup", { any: [blank(), blank()] })}
        </Group>
      )}
    </Stack>
  );
}
