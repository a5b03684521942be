import { FileInput, Stack, TextInput } from "@mantine/core";
import { FileUp } from "lucide-react";
import { useTranslation } from "react-i18next";
import {
  Form,
  formatNumber,
  PagedTable,
  PageHeader,
  request,
  type Schemas,
  Section,
  StatusBadge,
  TextLink,
  Time,
  useApiForm,
  useGo,
} from "@/kit";

const COUNTS = ["created", "updated", "refused"] as const;

export default function Imports() {
  const { t } = useTranslation("imports");
  const go = useGo();
  return (
    <>
      <PageHeader title={t("title")} description={t("description")} />
      <Stack>
        <Upload />
        <PagedTable
          label={t("title")}
          path="/api/imports"
          refetchInterval={5_000}
          empty={{ icon: FileUp, title: t("noneYet") }}
          onRowClick={({ id }) => go("/imports/$id", { params: { id } })}
          columns={[
            {
              header: t("file"),
              cell: ({ id, file_name }) => (
                <TextLink to="/imports/$id" params={{ id }} fw={500}>
                  {file_name}
                </TextLink>
              ),
            },
            { header: t("status"), cell: ({ status }) => <StatusBadge status={status} /> },
            ...COUNTS.map((count) => ({
              header: t(`counts.${count}`),
              align: "right" as const,
              cell: (row: Schemas["ImportSummary"]) => formatNumber(row[count]),
            })),
            { header: t("uploaded"), width: 150, cell: (row) => <Time at={row.created_at} /> },
          ]}
        />
      </Stack>
    </>
  );
}

function Upload() {
  const { t } = useTranslation("imports");
  const go = useGo();
  const form = useApiForm({
    initialValues: { file: null as File | null, sheet: "" },
    submit: async ({ file, sheet }): Promise<Schemas["Import"]> => {
      const body = new FormData();
      body.set("preview", "true");
      body.set("sheet", sheet);
      if (file) body.set("file", file);
      return (await request("/api/imports", { method: "POST", body })).json();
    },
    onSuccess: ({ id }) => go("/imports/$id", { params: { id } }),
  });
  const asksForSheet = form.values.sheet || form.faults.some(({ path }) => path === "sheet");
  return (
    <Section title={t("uploadTitle")} description={t("uploadHint")}>
      <Form form={form} submitLabel={t("preview")}>
        <FileInput
          label={t("file")}
          placeholder={t("chooseFile")}
          accept=".csv,.tsv,.txt,.xlsx,.xls,.ods"
          leftSection={<FileUp size={15} />}
          {...form.getInputProps("file")}
        />
        {asksForSheet && <TextInput label={t("sheet")} {...form.getInputProps("sheet")} />}
      </Form>
    </Section>
  );
}
