import { Button, Card, Group, Modal, SimpleGrid, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Link } from "@tanstack/react-router";
import { Plug, Plus } from "lucide-react";
import { useTranslation } from "react-i18next";
import {
  ChannelLabel,
  Loaded,
  PagedTable,
  PageHeader,
  StatusBadge,
  serverText,
  TextLink,
  useGo,
  useSession,
} from "@/kit";
import { summaryOf, useConnectorTypes } from "./types";

export default function Connectors() {
  const { t } = useTranslation("connectors");
  const { can, project } = useSession();
  const go = useGo();
  const types = useConnectorTypes();
  const [choosing, { open, close }] = useDisclosure();
  const labelOf = (type: string) => types.data?.items.find((one) => one.type === type)?.label;
  return (
    <>
      <PageHeader
        title={t("title")}
        description={t("description")}
        actions={
          can("connectors:write") && (
            <Button leftSection={<Plus size={15} />} onClick={open}>
              {t("addOne")}
            </Button>
          )
        }
      />
      <PagedTable
        label={t("title")}
        path="/api/connectors"
        refetchInterval={10_000}
        empty={{
          icon: Plug,
          title: t("none"),
          description: t(project.is_test ? "noneInTests" : "noneHint"),
        }}
        onRowClick={({ key }) => go("/connectors/$key", { params: { key } })}
        columns={[
          {
            header: t("key"),
            cell: ({ key }) => (
              <TextLink to="/connectors/$key" params={{ key }} fw={500}>
                {key}
              </TextLink>
            ),
          },
          { header: t("provider"), cell: (row) => labelOf(row.type) ?? row.type },
          { header: t("channel"), cell: (row) => <ChannelLabel channel={row.channel} /> },
          {
            header: t("status"),
            width: "40%",
            cell: (row) => (
              <>
                <StatusBadge status={row.status === "ok" ? "active" : row.status} />
                {row.error && (
                  <Text size="xs" c="dimmed">
                    {row.error}
                  </Text>
                )}
              </>
            ),
          },
        ]}
      />
      <Modal opened={choosing} onClose={close} title={t("addOne")} size="xl">
        <Loaded query={types}>
          {({ items }) => (
            <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm">
              {items
                .toSorted((a, b) => ORDER.indexOf(b.channel) - ORDER.indexOf(a.channel))
                .map((one) => (
                  <Card
                    key={one.type}
                    padding="md"
                    renderRoot={(root) => (
                      <Link {...root} to="/connectors/new/$type" params={{ type: one.type }} />
                    )}
                  >
                    <Group justify="space-between" mb={4}>
                      <Text fw={600}>{serverText(one.label)}</Text>
                      <Text c="dimmed" size="xs">
                        <ChannelLabel channel={one.channel} />
                      </Text>
                    </Group>
                    <Text c="dimmed">{summaryOf(one)}</Text>
                  </Card>
                ))}
            </SimpleGrid>
          )}
        </Loaded>
      </Modal>
    </>
  );
}

// The most used comes last here, and first on the screen.
const ORDER = ["chat", "webhook", "sms", "push", "whatsapp", "email"];
