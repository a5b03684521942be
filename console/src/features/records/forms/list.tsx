import { Switch, Text } from "@mantine/core";
import { Plus } from "lucide-react";
import { useTranslation } from "react-i18next";
import { filterInWords } from "@/features/workflows/words/text";
import { api, ButtonLink, type Column, TextLink, useAction, useSession } from "@/kit";
import type { Saved } from "./form";

export function NewFormButton({
  to,
  label,
  object,
}: {
  to: string;
  label: string;
  object?: string;
}) {
  if (!useSession().can("rules:write")) return null;
  return (
    <ButtonLink to={to} search={{ object }} leftSection={<Plus size={15} />}>
      {label}
    </ButtonLink>
  );
}

/** The name, what it watches, and its switch. */
export function useFormColumns(to: string): Column<Saved>[] {
  const { t } = useTranslation("records");
  const { can } = useSession();
  const toggle = useAction(({ key, enabled }: Saved) =>
    api.POST(`/api/workflows/{key}/${enabled ? "disable" : "enable"}`, {
      params: { path: { key } },
    }),
  );
  return [
    {
      header: t("name"),
      cell: ({ key, name }) => (
        <TextLink to={to} params={{ key }} fw={500}>
          {name}
        </TextLink>
      ),
    },
    {
      header: t("when"),
      cell: ({ object, events, conditions }) => (
        <>
          {object && `${object}: `}
          {events.map((name) => t(`events.${name}`)).join(", ")}
          {conditions.length > 0 && (
            <Text c="dimmed" size="xs">
              {filterInWords(conditions)}
            </Text>
          )}
        </>
      ),
    },
    {
      header: t("enabled"),
      width: 100,
      cell: (form) => (
        <Switch
          aria-label={`${t("enabled")}: ${form.name}`}
          checked={form.enabled}
          disabled={!can("workflows:publish")}
          onChange={() => toggle.mutate(form)}
        />
      ),
    },
  ];
}
