import { Badge, Button, Group, Menu, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Check, ChevronsUpDown, Plus } from "lucide-react";
import { lazy, Suspense } from "react";
import { useTranslation } from "react-i18next";
import { useSession } from "@/app/session";

const NewProject = lazy(() => import("./NewProject"));

export default function ProjectSwitcher() {
  const { t } = useTranslation("access");
  const { project, projects, can, switchProject } = useSession();
  const [creating, { open, close }] = useDisclosure();
  return (
    <>
      <Menu position="bottom-start" width={260}>
        <Menu.Target>
          <Button
            variant="subtle"
            color="gray"
            c="var(--mantine-color-text)"
            flex={1}
            px={8}
            justify="space-between"
            rightSection={<ChevronsUpDown size={14} />}
            aria-label={t("project.switch", { name: project.name })}
          >
            <Text span fw={600} truncate>
              {project.name}
            </Text>
          </Button>
        </Menu.Target>
        <Menu.Dropdown mah="70dvh" style={{ overflowY: "auto" }}>
          {projects.map(({ id, name, is_test }) => (
            <Menu.Item
              key={id}
              onClick={() => id !== project.id && switchProject(id)}
              rightSection={id === project.id && <Check size={14} />}
            >
              <Group gap="xs">
                {name}
                {is_test && <Badge color="orange">{t("project.test")}</Badge>}
              </Group>
            </Menu.Item>
          ))}
          {can("projects:create") && (
            <>
              <Menu.Divider />
              <Menu.Item leftSection={<Plus size={14} />} onClick={open}>
                {t("project.new")}
              </Menu.Item>
            </>
          )}
        </Menu.Dropdown>
      </Menu>
      <Suspense>{creating && <NewProject onClose={close} />}</Suspense>
    </>
  );
}
