import { ActionIcon, Badge, Button, Group, Menu, Modal, Stack, Text } from "@mantine/core";
import { Ellipsis, UserPlus } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import {
  api,
  CopyField,
  confirm,
  dataOf,
  formatDate,
  notify,
  PagedTable,
  PageHeader,
  type Schemas,
  StatusBadge,
  useAction,
  useSession,
} from "@/kit";
import { MemberForm } from "./MemberForm";
import { roleLabel } from "./roleNames";

type Member = Schemas["MemberInfo"];
type Link = Schemas["Invitation"] & { email: string };

const COLORS = { joined: "green", invited: "blue", added: "gray", deactivated: "gray" };

export default function Members() {
  const { t } = useTranslation("access");
  const manages = useSession().can("members:manage");
  const [edited, setEdited] = useState<Member | "new">();
  const [link, setLink] = useState<Link>();
  const invite = useAction(async ({ email, by_mail }: { email: string; by_mail: boolean }) => {
    const call = { params: { path: { email } }, body: { by_mail } };
    const invitation = await dataOf(api.POST("/api/members/{email}/invitation", call));
    if (invitation.link) setLink({ ...invitation, email });
    else notify(t("members.sent", { email }));
  });
  const actions = (member: Member) => (
    <MemberMenu
      member={member}
      onEdit={() => setEdited(member)}
      onInvite={(by_mail) => invite.mutate({ email: member.email, by_mail })}
    />
  );
  return (
    <>
      <PageHeader
        title={t("members.title")}
        description={t("members.description")}
        actions={
          manages && (
            <Button leftSection={<UserPlus size={15} />} onClick={() => setEdited("new")}>
              {t("members.invite")}
            </Button>
          )
        }
      />
      <PagedTable
        label={t("members.title")}
        path="/api/members"
        pageSize={100}
        onRowClick={manages ? setEdited : undefined}
        columns={[
          {
            header: t("name"),
            cell: ({ name, email }) => (
              <>
                <Text fw={500}>{name}</Text>
                <Text size="xs" c="dimmed">
                  {email}
                </Text>
              </>
            ),
          },
          {
            header: t("roles.title"),
            cell: ({ roles }) => (
              <Group gap={4}>
                {roles.map((role) => (
                  <Badge key={role} color={role === "owner" ? "brand" : "gray"}>
                    {roleLabel(role)}
                  </Badge>
                ))}
              </Group>
            ),
          },
          {
            header: t("status"),
            cell: ({ status }) => (
              <StatusBadge
                status={status}
                label={t(`members.statuses.${status}`)}
                color={COLORS[status]}
              />
            ),
          },
          ...(manages ? [{ cell: actions, width: 60 }] : []),
        ]}
      />
      {edited && (
        <MemberForm
          member={edited === "new" ? undefined : edited}
          onClose={() => setEdited(undefined)}
          onInvite={(email) => invite.mutate({ email, by_mail: true })}
        />
      )}
      {link && <LinkToCopy link={link} onClose={() => setLink(undefined)} />}
    </>
  );
}

function MemberMenu(props: {
  member: Member;
  onEdit: () => void;
  onInvite: (byMail: boolean) => void;
}) {
  const { member, onEdit, onInvite } = props;
  const { t } = useTranslation("access");
  const { email, name } = member;
  const activate = useAction((active: boolean) =>
    api.PUT("/api/members/{email}", { params: { path: { email } }, body: { active } }),
  );
  const deactivate = async () => {
    const question = {
      title: t("members.deactivateTitle", { name }),
      message: t("members.deactivateHint"),
      confirmLabel: t("members.deactivate"),
    };
    if (await confirm({ ...question, danger: true })) activate.mutate(false);
  };
  const kind = member.status === "joined" ? "reset" : "invitation";
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <ActionIcon aria-label={t("members.actionsFor", { name })}>
          <Ellipsis size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item onClick={onEdit}>{t("edit")}</Menu.Item>
        {member.active ? (
          <>
            <Menu.Item onClick={() => onInvite(true)}>{t(`members.${kind}.mail`)}</Menu.Item>
            <Menu.Item onClick={() => onInvite(false)}>{t(`members.${kind}.copy`)}</Menu.Item>
            <Menu.Divider />
            <Menu.Item c="red" onClick={deactivate}>
              {t("members.deactivate")}
            </Menu.Item>
          </>
        ) : (
          <Menu.Item onClick={() => activate.mutate(true)}>{t("members.activate")}</Menu.Item>
        )}
      </Menu.Dropdown>
    </Menu>
  );
}

function LinkToCopy({ link, onClose }: { link: Link; onClose: () => void }) {
  const { t } = useTranslation("access");
  return (
    <Modal opened onClose={onClose} title={t(`members.${link.kind}.link`)} size="lg">
      <Stack>
        <Text>
          {t("members.linkHint", { email: link.email, until: formatDate(link.expires_at) })}
        </Text>
        <CopyField label={t("members.link")} value={link.link ?? ""} data-autofocus />
        <Button ml="auto" onClick={onClose}>
          {t("members.done")}
        </Button>
      </Stack>
    </Modal>
  );
}
