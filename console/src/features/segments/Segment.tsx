import { Button, Card, Grid, SimpleGrid, Stack, Text, TextInput, Title } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { ExportButton } from "@/features/imports/ExportButton";
import { FilterBuilder } from "@/features/workflows/widgets/FilterBuilder";
import {
  $api,
  ApiError,
  api,
  confirm,
  dataOf,
  Form,
  isFound,
  Loaded,
  PagedTable,
  PageHeader,
  type Schemas,
  SubscriberLink,
  useAction,
  useApiForm,
  useGo,
  usePathParams,
  useSession,
} from "@/kit";
import { LiveCount } from "./LiveCount";

type Saved = Schemas["SavedSegment"];

const isReadable = (path: string) =>
  path.startsWith("subscriber.") && path !== "subscriber.segments";

const keyFrom = (name: string) =>
  name
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g)
    ?.join("-")
    .slice(0, 100) ?? "";

export default function Segment() {
  const { key } = usePathParams();
  return key ? <Existing segmentKey={key} /> : <Builder />;
}

function Existing({ segmentKey: key }: { segmentKey: string }) {
  const query = $api.useQuery("get", "/api/segments/{key}", { params: { path: { key } } });
  return <Loaded query={query}>{(saved) => <Builder key={key} saved={saved} />}</Loaded>;
}

function Builder({ saved }: { saved?: Saved }) {
  const { t } = useTranslation("segments");
  const { can } = useSession();
  const go = useGo();
  const readOnly = !can("segments:write");
  const form = useApiForm({
    initialValues: {
      name: saved?.name ?? "",
      key: saved?.key ?? "",
      conditions: saved?.conditions ?? [],
    },
    submit: async ({ name, key: typed, conditions }) => {
      const key = typed || keyFrom(name);
      const params = { path: { key } };
      const taken = !saved && key && (await isFound(api.GET("/api/segments/{key}", { params })));
      if (!key || taken) {
        const message = t(taken ? "keyTaken" : "keyNeeded");
        throw new ApiError(422, message, [{ path: "key", message }]);
      }
      const body = { name, conditions: conditions as Schemas["SegmentDraft"]["conditions"] };
      return dataOf(api.PUT("/api/segments/{key}", { params, body }));
    },
    success: t("saved"),
    onSuccess: ({ key }) => saved || go("/segments/$key", { params: { key } }),
  });
  return (
    <>
      <PageHeader
        title={saved?.name ?? t("new")}
        back={{ to: "/segments", label: t("title") }}
        actions={saved && <Actions saved={saved} />}
      />
      <Grid gutter="lg">
        <Grid.Col span={{ base: 12, lg: 8.5 }}>
          <Card>
            <Form form={form} readOnly={readOnly} submitLabel={saved ? undefined : t("create")}>
              <SimpleGrid cols={{ base: 1, sm: 2 }}>
                <TextInput label={t("name")} required {...form.getInputProps("name")} />
                <TextInput
                  label={t("key")}
                  placeholder={keyFrom(form.values.name)}
                  readOnly={Boolean(saved)}
                  variant={saved && "filled"}
                  {...form.getInputProps("key")}
                />
              </SimpleGrid>
              <FilterBuilder
                label={t("conditions")}
                description={t("conditionsHint")}
                value={form.values.conditions}
                onChange={(conditions) => form.setValues({ conditions })}
                offers={isReadable}
                fixedValues
                faults={form.faults}
                disabled={readOnly}
              />
              <Text size="sm" c="dimmed">
                {t("startsNothing")}
              </Text>
            </Form>
          </Card>
        </Grid.Col>
        {can("subscribers:read") && (
          <Grid.Col span={{ base: 12, lg: 3.5 }}>
            <LiveCount
              conditions={form.values.conditions as Schemas["SegmentDraft"]["conditions"]}
            />
          </Grid.Col>
        )}
      </Grid>
      {saved && can("subscribers:read") && <Members segmentKey={saved.key} />}
    </>
  );
}

function Actions({ saved: { key, name } }: { saved: Saved }) {
  const { t } = useTranslation("segments");
  const { can } = useSession();
  const go = useGo();
  const remove = useAction(() => api.DELETE("/api/segments/{key}", { params: { path: { key } } }), {
    success: t("deleted"),
    onSuccess: () => go("/segments"),
  });
  const askToDelete = async () => {
    const question = { title: t("deleteTitle", { name }), message: t("deleteHint") };
    if (await confirm({ ...question, confirmLabel: t("delete"), danger: true })) remove.mutate();
  };
  return (
    <>
      <ExportButton of={{ segment: key }}>{t("imports:export")}</ExportButton>
      {can("segments:write") && (
        <Button variant="default" c="red" onClick={askToDelete}>
          {t("delete")}
        </Button>
      )}
    </>
  );
}

function Members({ segmentKey: key }: { segmentKey: string }) {
  const { t } = useTranslation("segments");
  return (
    <Stack mt="lg" gap="xs">
      <Title order={2} size="h5">
        {t("members")}
      </Title>
      <PagedTable
        label={t("members")}
        path="/api/segments/{key}/subscribers"
        params={{ key }}
        empty={{ title: t("nobody") }}
        columns={[
          {
            header: t("name"),
            cell: (row) => <SubscriberLink id={row.external_id} name={row.name} />,
          },
          { header: t("subscribers:email"), cell: (row) => row.email ?? "—" },
          { header: t("subscribers:phone"), cell: (row) => row.phone ?? "—" },
        ]}
      />
    </Stack>
  );
}
