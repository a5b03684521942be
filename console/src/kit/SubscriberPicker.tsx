import { Select, type SelectProps, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { UserRound } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { $api } from "@/api/client";
import { TextLink } from "./links";

export function SubscriberLink({
  id,
  name,
}: {
  id: string | null | undefined;
  name?: string | null;
}) {
  if (!id) return "—";
  return (
    <TextLink to="/subscribers/$id" params={{ id }}>
      {name || id}
    </TextLink>
  );
}

type PickerProps = Omit<SelectProps, "value" | "onChange" | "data"> & {
  /** The external id. */
  value: string | null | undefined;
  onChange: (externalId: string | null) => void;
};

export function SubscriberPicker({ value, onChange, ...select }: PickerProps) {
  const { t } = useTranslation();
  const [typed, setTyped] = useState("");
  const [search] = useDebouncedValue(typed === value ? "" : typed.trim(), 200);
  const found = $api.useQuery(
    "get",
    "/api/subscribers",
    { params: { query: { search: search || undefined, limit: 10 } } },
    { placeholderData: keepPreviousData },
  );
  const people = new Map(found.data?.items.map((one) => [one.external_id, one]));
  return (
    <Select
      aria-label={select.label ? undefined : t("subscriber")}
      placeholder={t("findSubscriber")}
      nothingFoundMessage={t(found.isFetching ? "loading" : "noMatches")}
      leftSection={<UserRound size={15} />}
      searchable
      clearable
      clearButtonProps={{ "aria-label": t("clear") }}
      {...select}
      value={value ?? null}
      onChange={(id) => onChange(id)}
      onSearchChange={setTyped}
      data={[...new Set([...people.keys(), ...(value ? [value] : [])])]}
      filter={({ options }) => options}
      renderOption={({ option }) => {
        const person = people.get(option.value);
        return (
          <div>
            {person?.name || option.value}
            <Text size="xs" c="dimmed">
              {[person?.name && option.value, person?.email ?? person?.phone]
                .filter(Boolean)
                .join(" · ")}
            </Text>
          </div>
        );
      }}
    />
  );
}
