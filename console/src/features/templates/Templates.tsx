import {
  Badge,
  Button,
  Group,
  Input,
  Modal,
  SegmentedControl,
  Select,
  Text,
  TextInput,
} from "@mantine/core";
import { LayoutTemplate, Plus } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import {
  api,
  dataOf,
  Form,
  PagedTable,
  PageHeader,
  SearchInput,
  TextLink,
  Time,
  Toolbar,
  useApiForm,
  useGo,
  useQueryParams,
  useSession,
} from "@/kit";
import { type Format, useLayouts } from "./document";
import { starter } from "./starters";

export default function Templates() {
  const { t } = useTranslation("templates");
  const go = useGo();
  const [{ search }, filter] = useQueryParams();
  const [creating, setCreating] = useState<"template" | "layout">();
  const writes = useSession().can("templates:write");
  return (
    <>
      <PageHeader
        title={t("title")}
        description={t("description")}
        actions={
          writes && (
            <>
              <Button variant="default" onClick={() => setCreating("layout")}>
                {t("new.layout")}
              </Button>
              <Button leftSection={<Plus size={15} />} onClick={() => setCreating("template")}>
                {t("new.template")}
              </Button>
            </>
          )
        }
      />
      <Toolbar>
        <SearchInput value={search} onChange={(search) => filter({ search })} />
      </Toolbar>
      <PagedTable
        label={t("title")}
        path="/api/templates"
        query={{ search }}
        filtered={Boolean(search)}
        empty={{ icon: LayoutTemplate, title: t("none.title"), description: t("none.hint") }}
        onRowClick={({ key }) => go("/templates/$key", { params: { key } })}
        columns={[
          {
            header: t("name"),
            cell: ({ key, name, is_layout }) => (
              <>
                <Group gap="xs">
                  <TextLink to="/templates/$key" params={{ key }} fw={500}>
                    {name}
                  </TextLink>
                  {is_layout && <Badge color="violet">{t("layout")}</Badge>}
                </Group>
                <Text size="xs" c="dimmed">
                  {key}
                </Text>
              </>
            ),
          },
          { header: t("layout"), cell: ({ layout }) => layout ?? "—" },
          { header: t("variants"), cell: ({ locales }) => locales.join(", ") || "—" },
          { header: t("version"), cell: ({ version }) => version, align: "right" },
          { header: t("updated"), cell: ({ updated_at }) => <Time at={updated_at} /> },
        ]}
      />
      {creating && <NewTemplate kind={creating} onClose={() => setCreating(undefined)} />}
    </>
  );
}

const keyFor = (name: string) =>
  name
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g)
    ?.join("-")
    .slice(0, 100) ?? "";

function NewTemplate({ kind, onClose }: { kind: "template" | "layout"; onClose: () => void }) {
  const { t } = useTranslation("templates");
  const go = useGo();
  const layouts = useLayouts();
  const form = useApiForm({
    initialValues: { name: "", key: "", format: "html" as Format, layout: null as string | null },
    submit: ({ name, key, format, layout }) =>
      dataOf(
        api.PUT("/api/templates/{key}", {
          params: { path: { key: key || keyFor(name) || kind }, query: { version: 0 } },
          body: starter(name, format, kind === "layout", layout),
        }),
      ),
    onSuccess: ({ key }) => go("/templates/$key", { params: { key } }),
  });
  return (
    <Modal opened onClose={onClose} title={t(`new.${kind}`)}>
      <Form form={form} submitLabel={t("create")} onCancel={onClose}>
        {kind === "layout" && <Text c="dimmed">{t("layoutHint")}</Text>}
        <TextInput label={t("name")} required data-autofocus {...form.getInputProps("name")} />
        <TextInput
          label={t("key")}
          description={t("keyHint")}
          placeholder={keyFor(form.values.name)}
          {...form.getInputProps("key")}
        />
        <Input.Wrapper label={t("format")} description={t("formatHint")} labelElement="div">
          <SegmentedControl
            fullWidth
            mb={5}
            data={[
              { value: "html", label: "HTML" },
              { value: "mjml", label: "MJML" },
            ]}
            {...form.getInputProps("format")}
          />
        </Input.Wrapper>
        {kind === "template" && layouts.length > 0 && (
          <Select
            label={t("layout")}
            placeholder={t("noLayout")}
            data={layouts}
            {...form.getInputProps("layout")}
          />
        )}
      </Form>
    </Modal>
  );
}
