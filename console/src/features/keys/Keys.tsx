import { ActionIcon, Button, Code, Group, Menu, Modal, Stack, Text } from "@mantine/core";
import { Ellipsis, KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import {
  api,
  CopyField,
  confirm,
  formatDate,
  PagedTable,
  PageHeader,
  type Schemas,
  Slot,
  StatusBadge,
  useAction,
} from "@/kit";
import { NewKeyForm, RotationForm } from "./KeyForms";

type Key = Schemas["ApiKey"];

// Keys end by the real clock, also in a test project.
const hasEnded = (key: Key) =>
  key.revoked_at !== null && Date.parse(key.revoked_at) <= Date.now() + 60_000;

export default function Keys() {
  const { t } = useTranslation("keys");
  const [editing, setEditing] = useState<Key | "new">();
  const [issued, setIssued] = useState<Schemas["IssuedKey"]>();
  const close = () => setEditing(undefined);
  const show = (key: Schemas["IssuedKey"]) => {
    close();
    setIssued(key);
  };
  const revoke = useAction(
    (id: string) => api.DELETE("/api/keys/{id}", { params: { path: { id } } }),
    { success: t("revoked") },
  );
  const askToRevoke = async ({ id, name }: Key) => {
    const question = { title: t("revokeTitle", { name }), message: t("revokeHint") };
    if (await confirm({ ...question, confirmLabel: t("revoke"), danger: true })) revoke.mutate(id);
  };

  const status = (key: Key) => {
    if (!key.revoked_at || hasEnded(key))
      return <StatusBadge status={key.revoked_at ? "revoked" : "active"} />;
    return (
      <StatusBadge
        status="ending"
        color="orange"
        label={t("until", { at: formatDate(key.revoked_at) })}
      />
    );
  };
  const menu = (key: Key) =>
    !hasEnded(key) && (
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon aria-label={`${t("actions")}: ${key.name}`}>
            <Ellipsis size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          {!key.revoked_at && <Menu.Item onClick={() => setEditing(key)}>{t("rotate")}</Menu.Item>}
          <Menu.Item c="red" onClick={() => askToRevoke(key)}>
            {t("revoke")}
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
    );

  return (
    <>
      <PageHeader
        title={t("title")}
        description={t("description")}
        actions={
          <Button leftSection={<Plus size={15} />} onClick={() => setEditing("new")}>
            {t("new")}
          </Button>
        }
      />
      <Stack>
        <PagedTable
          label={t("title")}
          path="/api/keys"
          empty={{ icon: KeyRound, title: t("empty") }}
          columns={[
            { header: t("name"), cell: (key) => <Text fw={500}>{key.name}</Text> },
            { header: t("key"), cell: (key) => <Code>{key.hint}</Code> },
            {
              header: t("type"),
              cell: (key) => (
                <>
                  {t(`types.${key.kind}`)}
                  {key.kind === "restricted" && (
                    <Text size="xs" c="dimmed" maw={220}>
                      {key.scopes.join(", ")}
                    </Text>
                  )}
                </>
              ),
            },
            { header: t("status"), cell: status },
            { header: t("created"), cell: (key) => formatDate(key.created_at, "date") },
            { cell: menu, align: "right", width: 56 },
          ]}
        />
        <Slot name="keys" />
      </Stack>
      <Modal opened={editing === "new"} onClose={close} title={t("new")} size="lg">
        <NewKeyForm onCancel={close} onIssued={show} />
      </Modal>
      <Modal opened={typeof editing === "object"} onClose={close} title={t("rotateTitle")}>
        {typeof editing === "object" && (
          <RotationForm id={editing.id} onCancel={close} onIssued={show} />
        )}
      </Modal>
      <Modal
        opened={Boolean(issued)}
        onClose={() => setIssued(undefined)}
        closeOnClickOutside={false}
        title={t("issued")}
        size="lg"
      >
        {issued && (
          <CopyField label={issued.name} description={t("issuedHint")} value={issued.key} />
        )}
        <Group justify="flex-end" mt="md">
          <Button onClick={() => setIssued(undefined)}>{t("done")}</Button>
        </Group>
      </Modal>
    </>
  );
}
