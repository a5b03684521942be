import { Progress, Stack, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslation } from "react-i18next";
import {
  ApiError,
  api,
  dataOf,
  ErrorState,
  formatNumber,
  Loading,
  type Schemas,
  Section,
  SubscriberLink,
} from "@/kit";

const NAMES_SHOWN = 5;

/** Who matches the conditions as they are being edited. */
export function LiveCount({ conditions }: { conditions: Schemas["SegmentDraft"]["conditions"] }) {
  const { t } = useTranslation("segments");
  const [settled] = useDebouncedValue(conditions, 400);
  const { data, error, isPlaceholderData, refetch } = useQuery({
    queryKey: ["segment preview", settled],
    queryFn: ({ signal }) =>
      dataOf(api.POST("/api/segments/preview", { body: { conditions: settled }, signal })),
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
  });

  function content() {
    if (error instanceof ApiError && error.status === 422)
      return <Text c="dimmed">{t("unfinished")}</Text>;
    if (error) return <ErrorState error={error} retry={refetch} />;
    if (!data) return <Loading />;
    const stale = isPlaceholderData || settled !== conditions;
    return (
      <Stack gap={6}>
        <Text role="status" aria-busy={stale} c={stale ? "dimmed" : undefined}>
          <Text span fz={28} fw={600}>
            {formatNumber(data.count)}
          </Text>{" "}
          {t("outOf", { total: formatNumber(data.total) })}
        </Text>
        <Progress
          aria-label={t("matching")}
          value={(100 * data.count) / (data.total || 1)}
          mb={6}
        />
        {data.sample.slice(0, NAMES_SHOWN).map(({ external_id, name }) => (
          <div key={external_id}>
            <SubscriberLink id={external_id} name={name} />
          </div>
        ))}
      </Stack>
    );
  }

  return <Section title={t("matching")}>{content()}</Section>;
}
