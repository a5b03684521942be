import { Anchor, Button, Card, Menu, SimpleGrid, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { Newspaper } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import {
  $api,
  api,
  confirm,
  dataOf,
  Form,
  HtmlFrame,
  Loaded,
  PagedTable,
  PageHeader,
  SchemaForm,
  type Schemas,
  StatusBadge,
  useAction,
  useApiForm,
} from "@/kit";

type SitePage = Schemas["SitePage"];

const KINDS = ["blog", "docs", "legal"] as const;
const BLANK = { slug: "", draft: {}, published_at: null, has_unpublished_changes: true };

export default function Studio() {
  const { t } = useTranslation("platform");
  const [page, open] = useState<SitePage | null>(null);
  if (page) return <PageEditor page={page} open={open} />;
  return (
    <>
      <PageHeader
        title={t("studio")}
        description={t("studioHint")}
        actions={
          <Menu>
            <Menu.Target>
              <Button>{t("newPage")}</Button>
            </Menu.Target>
            <Menu.Dropdown>
              {KINDS.map((kind) => (
                <Menu.Item key={kind} onClick={() => open({ ...BLANK, kind })}>
                  {t(`kinds.${kind}`)}
                </Menu.Item>
              ))}
            </Menu.Dropdown>
          </Menu>
        }
      />
      <PagedTable
        label={t("studio")}
        path="/api/system/pages"
        onRowClick={open}
        empty={{ icon: Newspaper, title: t("noPages") }}
        columns={[
          {
            header: t("name"),
            cell: (row) => (
              <Anchor component="button" fw={500} ta="left" onClick={() => open(row)}>
                {String(row.draft.title)}
              </Anchor>
            ),
          },
          { header: t("address"), cell: (row) => `/${row.kind}/${row.slug}` },
          { header: t("status"), cell: (row) => <PageStatus page={row} /> },
        ]}
      />
    </>
  );
}

function PageStatus({ page }: { page: SitePage }) {
  const { t } = useTranslation("platform");
  if (!page.published_at) return <StatusBadge status="draft" label={t("draft")} color="gray" />;
  const changed = page.has_unpublished_changes;
  return (
    <StatusBadge
      status="ok"
      label={t(changed ? "changed" : "published")}
      color={changed ? "yellow" : "green"}
    />
  );
}

function PageEditor({ page, open }: { page: SitePage; open: (page: SitePage | null) => void }) {
  const { t } = useTranslation("platform");
  const { kind } = page;
  const schemas = $api.useQuery("get", "/api/system/page-schemas");
  const save = ({ slug, draft }: { slug: string; draft: SitePage["draft"] }) =>
    dataOf(
      api.PUT("/api/system/pages/{kind}/{slug}", { params: { path: { kind, slug } }, body: draft }),
    );
  const form = useApiForm({
    initialValues: { slug: page.slug, draft: page.draft },
    submit: save,
    success: t("saved"),
    onSuccess: open,
  });
  const params = { path: { kind, slug: form.values.slug } };
  const publish = useAction(
    async () => {
      await save(form.values);
      return dataOf(api.POST("/api/system/pages/{kind}/{slug}/publish", { params }));
    },
    { success: t("published"), onSuccess: open },
  );
  const withdraw = useAction(
    () => dataOf(api.POST("/api/system/pages/{kind}/{slug}/unpublish", { params })),
    { onSuccess: open },
  );
  const remove = useAction(() => api.DELETE("/api/system/pages/{kind}/{slug}", { params }), {
    onSuccess: () => open(null),
  });
  const askToRemove = async () =>
    (await confirm({ title: t("deletePage"), confirmLabel: t("delete"), danger: true })) &&
    remove.mutate();
  const [body] = useDebouncedValue(form.values.draft, 400);
  const preview = $api.useQuery(
    "post",
    "/api/system/pages/{kind}/preview",
    { params: { path: { kind } }, body },
    { placeholderData: keepPreviousData, retry: false, enabled: Boolean(body.body) },
  );
  return (
    <>
      <PageHeader
        title={t(`kinds.${kind}`)}
        badge={<PageStatus page={page} />}
        actions={
          <>
            {page.published_at && (
              <Button variant="default" onClick={() => withdraw.mutate()}>
                {t("unpublish")}
              </Button>
            )}
            <Button
              disabled={!form.values.slug}
              loading={publish.isPending}
              onClick={() => publish.mutate()}
            >
              {t("publish")}
            </Button>
          </>
        }
      />
      <SimpleGrid cols={{ base: 1, lg: 2 }}>
        <Card>
          <Form
            form={form}
            onCancel={() => open(null)}
            submitLabel={t("saveDraft")}
            actions={
              page.slug && (
                <Button variant="subtle" color="red" onClick={askToRemove}>
                  {t("delete")}
                </Button>
              )
            }
          >
            <TextInput
              label={t("address")}
              description={`/${kind}/${form.values.slug || "…"}`}
              required
              disabled={!!page.slug}
              {...form.getInputProps("slug")}
            />
            <Loaded query={schemas}>
              {(loaded) => (
                <SchemaForm
                  schema={loaded[kind] ?? {}}
                  value={form.values.draft}
                  onChange={(draft) => form.setValues({ draft })}
                  faults={form.faults}
                />
              )}
            </Loaded>
          </Form>
        </Card>
        <Card>
          {preview.data ? (
            <HtmlFrame html={preview.data.html} title={t("preview")} height={680} />
          ) : (
            <Text c="dimmed">{t("previewHint")}</Text>
          )}
        </Card>
      </SimpleGrid>
    </>
  );
}
