import { Alert, Button, Progress, SimpleGrid, Stack } from "@mantine/core";
import { useTranslation } from "react-i18next";
import {
  $api,
  api,
  formatNumber,
  Loaded,
  PagedTable,
  PageHeader,
  type Schemas,
  Stat,
  StatusBadge,
  serverText,
  useAction,
  usePathParams,
} from "@/kit";
import { Draft } from "./Draft";
import { rowProblem } from "./words";

const COUNTS = ["created", "updated", "opted_out", "refused"] as const;

export default function Import() {
  const { t } = useTranslation("imports");
  const params = { path: { id: usePathParams().id } };
  const query = $api.useQuery(
    "get",
    "/api/imports/{id}",
    { params },
    { refetchInterval: ({ state }) => state.data?.status === "running" && 700 },
  );
  const cancel = useAction(() => api.POST("/api/imports/{id}/cancel", { params }));
  return (
    <Loaded query={query}>
      {(job) => (
        <>
          <PageHeader
            title={job.file_name}
            description={t("rows", { count: job.total, shown: formatNumber(job.total) })}
            back={{ to: "/imports", label: t("title") }}
            badge={<StatusBadge status={job.status} />}
            actions={
              ["draft", "running"].includes(job.status) && (
                <Button variant="default" onClick={() => cancel.mutate()}>
                  {t(job.status === "draft" ? "discard" : "stop")}
                </Button>
              )
            }
          />
          <Stack>
            {job.warnings.map((warning) => (
              <Alert key={warning} color="yellow" p="sm">
                {rowProblem(warning)}
              </Alert>
            ))}
            {job.preview ? <Draft job={job} preview={job.preview} /> : <Report job={job} />}
          </Stack>
        </>
      )}
    </Loaded>
  );
}

function Report({ job }: { job: Schemas["Import"] }) {
  const { t } = useTranslation("imports");
  const running = job.status === "running";
  const done = job.created + job.updated + job.refused;
  return (
    <>
      {job.error && <Alert color="red">{serverText(job.error)}</Alert>}
      {running && (
        <Progress aria-label={t("progress")} value={(100 * done) / (job.total || 1)} animated />
      )}
      <SimpleGrid cols={{ base: 2, md: 4 }}>
        {COUNTS.map((count) => (
          <Stat key={count} label={t(`counts.${count}`)} value={formatNumber(job[count])} />
        ))}
      </SimpleGrid>
      {job.refused > 0 && !running && (
        <PagedTable
          label={t("refusedRows")}
          path="/api/imports/{id}/errors"
          params={{ id: job.id }}
          columns={[
            { header: t("row"), width: 90, cell: ({ row }) => row },
            { header: t("reason"), cell: ({ message }) => rowProblem(message) },
          ]}
        />
      )}
    </>
  );
}
