import { Badge, Button, Tabs, Text } from "@mantine/core";
import { Database, Plus } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import {
  $api,
  ButtonLink,
  Loaded,
  PagedTable,
  PageHeader,
  type Schemas,
  SearchInput,
  Slot,
  TextLink,
  Time,
  Toolbar,
  usePathParams,
  useQueryParams,
  useSession,
  useSlot,
} from "@/kit";
import { ObjectDialog } from "./Objects";
import { useObjects } from "./ObjectWidget";
import { RecordDialog } from "./RecordPage";
import { shown } from "./values";

export default function ObjectPage() {
  const { object } = usePathParams();
  const found = $api.useQuery("get", "/api/objects/{object}", { params: { path: { object } } });
  return <Loaded query={found}>{(data) => <Workbench object={data} />}</Loaded>;
}

function Workbench({ object }: { object: Schemas["Object"] }) {
  const { t } = useTranslation("records");
  const [{ tab = "records" }, setQuery] = useQueryParams();
  const [dialog, setDialog] = useState<"object" | "record">();
  const close = () => setDialog(undefined);
  const tabs = useSlot("object.tabs");
  const builtIn = object.key === "subscriber";
  const editable = useSession().can("records:write") && !builtIn;
  return (
    <>
      <PageHeader
        title={useObjects().nameOf(object)}
        back={{ to: "/objects", label: t("title") }}
        badge={object.external && <Badge color="gray">{t("external")}</Badge>}
        actions={
          editable && (
            <>
              <Button variant="default" onClick={() => setDialog("object")}>
                {t("edit")}
              </Button>
              <Button leftSection={<Plus size={15} />} onClick={() => setDialog("record")}>
                {t("newRecord")}
              </Button>
            </>
          )
        }
      />
      <Tabs value={tab} onChange={(chosen) => setQuery({ tab: chosen })} keepMounted={false}>
        <Tabs.List mb="md">
          <Tabs.Tab value="records">{t("records")}</Tabs.Tab>
          {tabs.map(({ id = "", label = "" }) => (
            <Tabs.Tab key={id} value={id}>
              {t(label)}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel value="records">
          {builtIn ? (
            <ButtonLink to="/subscribers" variant="default">
              {t("seeSubscribers")}
            </ButtonLink>
          ) : (
            <Records object={object.key} />
          )}
        </Tabs.Panel>
        {tabs.map(({ id = "" }) => (
          <Tabs.Panel key={id} value={id}>
            <Slot name="object.tabs" id={id} props={{ object: object.key }} />
          </Tabs.Panel>
        ))}
      </Tabs>
      {dialog === "object" && <ObjectDialog object={object} close={close} />}
      {dialog === "record" && <RecordDialog object={object.key} close={close} />}
    </>
  );
}

function Records({ object }: { object: string }) {
  const { t } = useTranslation("records");
  const [{ id: wanted }, setQuery] = useQueryParams();
  return (
    <>
      <Toolbar>
        <SearchInput
          value={wanted}
          placeholder={t("findById")}
          onChange={(id) => setQuery({ id: id || undefined })}
        />
      </Toolbar>
      <PagedTable
        label={t("records")}
        path="/api/objects/{object}/records"
        params={{ object }}
        query={{ record_id: wanted }}
        filtered={Boolean(wanted)}
        empty={{ icon: Database, title: t("noRecords") }}
        columns={[
          {
            header: t("id"),
            cell: ({ id }) => (
              <TextLink to="/objects/$object/$id" params={{ object, id }} fw={500}>
                {id}
              </TextLink>
            ),
          },
          {
            header: t("fields"),
            cell: ({ fields }) => (
              <Text lineClamp={1} style={{ overflowWrap: "anywhere" }}>
                {Object.entries(fields)
                  .slice(0, 6)
                  .map(([name, value]) => `${name}: ${shown(value).slice(0, 60)}`)
                  .join(" · ")}
              </Text>
            ),
          },
          { header: t("updated"), cell: (record) => <Time at={record.updated_at} /> },
        ]}
      />
    </>
  );
}
