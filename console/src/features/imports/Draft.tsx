import {
  Alert,
  Checkbox,
  Group,
  Select,
  SimpleGrid,
  TagsInput,
  Text,
  TextInput,
} from "@mantine/core";
import { useTranslation } from "react-i18next";
import {
  api,
  DataTable,
  Form,
  type Schemas,
  Section,
  serverText,
  useAction,
  useApiForm,
} from "@/kit";
import { rowProblem } from "./words";

const ATTRIBUTE = "attributes.";
const SKIP = "skip";
const EXAMPLES = 3;
const FORMATS = [
  "text",
  "day_first",
  "month_first",
  "decimal_point",
  "decimal_comma",
  "boolean",
] as const;

type Format = (typeof FORMATS)[number];

interface DraftProps {
  job: Schemas["Import"];
  preview: Schemas["ImportPreview"];
}

/** The mapping to correct before anything is imported. Each change is previewed by the server. */
export function Draft({ job, preview }: DraftProps) {
  const { t } = useTranslation("imports");
  const params = { path: { id: job.id } };
  const change = useAction((body: Schemas["ImportOptions"]) =>
    api.PUT("/api/imports/{id}", { params, body }),
  );
  const form = useApiForm({
    initialValues: {
      country: job.options.country ?? "",
      tags: job.options.tags ?? [],
      unsubscribe: job.options.unsubscribe ?? false,
      start_workflows: job.options.start_workflows ?? false,
    },
    submit: (options) =>
      api.POST("/api/imports/{id}/start", {
        params,
        body: { ...options, country: options.country || null },
      }),
  });
  const problems = preview.rows.filter(({ problem }) => problem);
  const examples = (at: number) =>
    preview.rows
      .map(({ cells }) => cells[at]?.trim())
      .filter(Boolean)
      .slice(0, EXAMPLES)
      .join(" · ");
  const { formats = {}, mapping = {} } = job.options;
  const formatColumn = {
    header: t("format"),
    width: 210,
    cell: ({ key }: { key: string }) =>
      formats[key] &&
      mapping[key]?.startsWith(ATTRIBUTE) && (
        <Select
          aria-label={`${t("format")}: ${key}`}
          allowDeselect={false}
          value={formats[key]}
          onChange={(format) => change.mutate({ formats: { [key]: format as Format } })}
          data={FORMATS.map((value) => ({ value, label: t(`formats.${value}`) }))}
        />
      ),
  };
  return (
    <>
      <DataTable
        label={t("columns")}
        rows={job.columns.map((column, at) => ({ key: column, at }))}
        columns={[
          { header: t("column"), cell: ({ key }) => <Text fw={500}>{key}</Text> },
          {
            header: t("examples"),
            cell: ({ at }) => (
              <Text c="dimmed" lineClamp={1} style={{ overflowWrap: "anywhere" }}>
                {examples(at) || "—"}
              </Text>
            ),
          },
          {
            header: t("target"),
            width: 400,
            cell: ({ key }) => (
              <Target
                column={key}
                fields={preview.fields}
                value={mapping[key] ?? null}
                onChange={(target) => change.mutate({ mapping: { [key]: target } })}
              />
            ),
          },
          ...(Object.keys(formats).length ? [formatColumn] : []),
        ]}
      />
      {preview.problem && <Alert color="red">{serverText(preview.problem)}</Alert>}
      {problems.length > 0 && (
        <Alert color="yellow" title={t("wouldRefuse")}>
          {problems.map(({ row, problem }) => (
            <div key={row}>{`${t("row")} ${row} · ${rowProblem(problem ?? "")}`}</div>
          ))}
        </Alert>
      )}
      <Section title={t("options")} description={t("optionsHint")}>
        <Form form={form} submitLabel={t("start")}>
          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            <TextInput
              label={t("country")}
              description={t("countryHint")}
              maxLength={2}
              {...form.getInputProps("country")}
              onBlur={() => change.mutate({ country: form.values.country || null })}
            />
            <TagsInput
              label={t("tags")}
              description={t("tagsHint")}
              {...form.getInputProps("tags")}
            />
          </SimpleGrid>
          <Checkbox
            label={t("unsubscribe")}
            description={t("unsubscribeHint")}
            {...form.getInputProps("unsubscribe", { type: "checkbox" })}
          />
          <Checkbox
            label={t("startWorkflows")}
            description={t("startWorkflowsHint")}
            {...form.getInputProps("start_workflows", { type: "checkbox" })}
          />
        </Form>
      </Section>
    </>
  );
}

interface TargetProps {
  column: string;
  fields: string[];
  value: string | null;
  onChange: (target: string | null) => void;
}

function Target({ column, fields, value, onChange }: TargetProps) {
  const { t } = useTranslation("imports");
  const attribute = value?.startsWith(ATTRIBUTE) ? value.slice(ATTRIBUTE.length) : undefined;
  const inWords = (field: string) => {
    const [name, channel] = field.split(".");
    return t(`fields.${name}`) + (channel ? ` · ${t(`channels.${channel}`)}` : "");
  };
  const choose = (chosen: string | null) => {
    if (chosen === ATTRIBUTE) onChange(ATTRIBUTE + (attribute ?? column));
    else onChange(chosen === SKIP ? null : chosen);
  };
  return (
    <Group gap="xs" wrap="nowrap" grow>
      <Select
        aria-label={`${t("target")}: ${column}`}
        allowDeselect={false}
        value={attribute === undefined ? (value ?? SKIP) : ATTRIBUTE}
        onChange={choose}
        data={[
          { value: SKIP, label: t("fields.skip") },
          { value: ATTRIBUTE, label: t("fields.attribute") },
          ...fields.map((field) => ({ value: field, label: inWords(field) })),
        ]}
      />
      {attribute !== undefined && (
        <TextInput
          key={attribute}
          aria-label={`${t("attributeName")}: ${column}`}
          defaultValue={attribute}
          onBlur={({ target }) => target.value !== attribute && onChange(ATTRIBUTE + target.value)}
        />
      )}
    </Group>
  );
}
