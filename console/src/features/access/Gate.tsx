import { Card, Group, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import i18next from "i18next";
import type { ReactNode } from "react";
import logo from "@/app/logo.svg";
import { Preferences } from "@/app/Preferences";

interface GateProps {
  title: string;
  description?: string;
  children?: ReactNode;
  footer?: ReactNode;
}

/** The frame of the screens that come before signing in. */
export function Gate({ title, description, children, footer }: GateProps) {
  useDocumentTitle(`${title} · Rumbo`);
  return (
    <Stack mih="100dvh" bg="var(--rumbo-sunken)" p="md" gap={0}>
      <Group component="header" justify="flex-end" gap={4}>
        <Preferences />
      </Group>
      <Stack component="main" w="100%" maw={400} mx="auto" mt="8vh" gap="lg">
        <Group gap="xs" justify="center">
          <img src={logo} alt="" width={32} height={32} />
          <Text fz={22} fw={600}>
            Rumbo
          </Text>
        </Group>
        <Card padding="xl">
          <Title order={1}>{title}</Title>
          {description && (
            <Text c="dimmed" mt={4}>
              {description}
            </Text>
          )}
          {children && <Stack mt="lg">{children}</Stack>}
        </Card>
        {footer && <Text ta="center">{footer}</Text>}
      </Stack>
    </Stack>
  );
}

/** Loads the console afresh. It never settles, so a form stays busy until the page has gone. */
export function enter(path: string) {
  location.replace(`/console${path.startsWith("/") ? path : "/"}`);
  return new Promise<never>(() => {});
}

export const language = () => i18next.language as "en" | "es";
