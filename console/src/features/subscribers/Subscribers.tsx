import { Autocomplete, Button, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Plus, Tag, UsersRound } from "lucide-react";
import { useTranslation } from "react-i18next";
import {
  PagedTable,
  PageHeader,
  SearchInput,
  Slot,
  SubscriberLink,
  Time,
  Toolbar,
  useGo,
  useQueryParams,
  useSession,
} from "@/kit";
import { ProfileDialog, useKnownTags } from "./ProfileDialog";
import { Tags } from "./Tags";

export default function Subscribers() {
  const { t } = useTranslation("subscribers");
  const go = useGo();
  const [{ search, tag }, setParams] = useQueryParams();
  const [adding, { open, close }] = useDisclosure();
  const add = useSession().can("subscribers:write") && (
    <Button leftSection={<Plus size={15} />} onClick={open}>
      {t("addOne")}
    </Button>
  );
  return (
    <>
      <PageHeader
        title={t("title")}
        description={t("description")}
        actions={
          <>
            <Slot name="subscribers.actions" />
            {add}
          </>
        }
      />
      <Toolbar>
        <SearchInput
          value={search}
          onChange={(text) => setParams({ search: text })}
          placeholder={t("findSubscriber")}
        />
        <Autocomplete
          w={180}
          aria-label={t("tag")}
          placeholder={t("tag")}
          leftSection={<Tag size={15} />}
          clearable
          data={useKnownTags()}
          limit={20}
          defaultValue={tag}
          onChange={(text) => setParams({ tag: text })}
        />
      </Toolbar>
      <PagedTable
        label={t("title")}
        path="/api/subscribers"
        query={{ search, tag, newest_first: !search }}
        filtered={Boolean(search || tag)}
        empty={{ icon: UsersRound, title: t("none"), description: t("noneHint") }}
        onRowClick={(row) => go("/subscribers/$id", { params: { id: row.external_id } })}
        columns={[
          {
            header: t("name"),
            cell: (row) => (
              <div style={{ overflowWrap: "anywhere", fontWeight: 500 }}>
                <SubscriberLink id={row.external_id} name={row.name} />
                {row.name && (
                  <Text size="xs" c="dimmed">
                    {row.external_id}
                  </Text>
                )}
              </div>
            ),
          },
          { header: t("email"), cell: (row) => row.email ?? "—" },
          { header: t("phone"), cell: (row) => row.phone ?? "—" },
          { header: t("tags"), cell: (row) => <Tags tags={row.tags} most={3} /> },
          { header: t("created"), width: 150, cell: (row) => <Time at={row.created_at} /> },
        ]}
      />
      <ProfileDialog opened={adding} onClose={close} />
    </>
  );
}
