import { Alert, Button, NativeSelect, SimpleGrid, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import {
  $api,
  api,
  confirm,
  DataTable,
  dataOf,
  EmptyState,
  ErrorState,
  formatNumber,
  Loading,
  type Schemas,
  Section,
  Stat,
  serverText,
  useAction,
} from "@/kit";
import { type WorkflowProps, whileRunning } from "./shared";

type Steps = Record<string, string>;

const OUTCOMES = ["move", "stay", "wake"] as const;

const useMove = (id: string | undefined) =>
  $api.useQuery(
    "get",
    "/api/moves/{id}",
    { params: { path: { id: id ?? "" } } },
    { enabled: Boolean(id), refetchInterval: whileRunning },
  ).data;

export default function MoveRuns({ workflow: { key, version } }: WorkflowProps) {
  const { t } = useTranslation("insights");
  const [steps, setSteps] = useState<Steps>({});
  const [moveId, setMoveId] = useState<string>();
  const request = (preview: boolean) =>
    dataOf(
      api.POST("/api/workflows/{key}/moves", {
        params: { path: { key } },
        body: { to_version: version, steps, preview },
      }),
    );
  const asked = useQuery({
    queryKey: ["move preview", key, version, steps],
    queryFn: () => request(true),
    enabled: Boolean(version) && !moveId,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  const shown = useMove(moveId ?? asked.data?.id);
  const move = useAction(() => request(false), { onSuccess: ({ id }) => setMoveId(id) });
  const latest = $api.useQuery(
    "get",
    "/api/workflows/{key}/versions/{version}",
    { params: { path: { key, version: version ?? 0 } } },
    { enabled: Boolean(version) },
  );
  const targets = (latest.data?.document.steps ?? []) as { id: string }[];

  if (asked.error) return <ErrorState error={asked.error} retry={asked.refetch} />;
  if (shown?.preview && shown.error) return <Alert color="red">{serverText(shown.error)}</Alert>;
  if (version && shown?.status !== "completed" && !(moveId && shown)) return <Loading />;
  if (!shown || (shown.preview && !shown.move && !shown.stay)) {
    return <EmptyState title={t("move.none")} description={t("move.description")} />;
  }
  async function ask(preview: Schemas["Move"]) {
    const values = {
      amount: formatNumber(preview.move),
      wake: formatNumber(preview.wake),
      version,
    };
    const question = { title: t("move.title", { version }), message: t("move.confirm", values) };
    if (await confirm({ ...question, confirmLabel: t("move.start") })) move.mutate();
  }
  return (
    <Section
      title={t("move.title", { version })}
      description={t("move.description")}
      actions={
        shown.preview && (
          <Button disabled={!shown.move} loading={move.isPending} onClick={() => ask(shown)}>
            {t("move.start")}
          </Button>
        )
      }
    >
      <Stack>
        {!shown.preview && (
          <Alert color={shown.status === "failed" ? "red" : "gray"} role="status">
            {t(`move.statuses.${shown.status}`)}
          </Alert>
        )}
        <SimpleGrid cols={{ base: 1, xs: 3 }}>
          {OUTCOMES.map((one) => (
            <Stat key={one} label={t(`move.${one}`)} value={formatNumber(shown[one])} />
          ))}
        </SimpleGrid>
        <DataTable
          label={t("move.byStep")}
          rows={Object.entries(shown.steps)}
          columns={[
            { header: t("move.from"), cell: ([name]) => name },
            {
              header: t("move.to"),
              cell: ([name, { to }]) => (
                <NativeSelect
                  aria-label={t("move.toFor", { name })}
                  disabled={!shown.preview}
                  value={to ?? ""}
                  data={[
                    ...(targets.some(({ id }) => id === name)
                      ? []
                      : [{ value: "", label: t("move.nowhere") }]),
                    ...targets.map(({ id }) => id),
                  ]}
                  onChange={({ target: { value } }) => {
                    const { [name]: _, ...others } = steps;
                    setSteps(value && value !== name ? { ...others, [name]: value } : others);
                  }}
                />
              ),
            },
            ...OUTCOMES.map((one) => ({
              header: t(`move.${one}`),
              cell: ([, step]: [string, Schemas["StepMove"]]) => formatNumber(step[one]),
              align: "right" as const,
            })),
            {
              header: t("move.reason"),
              cell: ([, { reasons }]) =>
                Object.keys(reasons).map((one) => <Text key={one}>{serverText(one)}</Text>),
            },
          ]}
        />
      </Stack>
    </Section>
  );
}
