import { ActionIcon, Code, Group, Stack, Text } from "@mantine/core";
import { X } from "lucide-react";
import { useTranslation } from "react-i18next";
import { $api, api, confirm, type Schemas, Section, Time, useAction, useSession } from "@/kit";

const PLATFORMS: Record<string, string> = { ios: "iOS", android: "Android", web: "Web" };

export default function Devices({ subscriber }: { subscriber: Schemas["Subscriber"] }) {
  const { t } = useTranslation("identity");
  const { can } = useSession();
  const { external_id } = subscriber;
  const { data } = $api.useQuery("get", "/api/subscribers/{external_id}/devices", {
    params: { path: { external_id } },
  });
  const remove = useAction((token: string) =>
    api.DELETE("/api/subscribers/{external_id}/devices/{token}", {
      params: { path: { external_id, token } },
    }),
  );
  const askToRemove = async (token: string) => {
    const question = { title: t("removeDevice"), message: t("removeDeviceHint") };
    if (await confirm({ ...question, confirmLabel: t("remove"), danger: true }))
      remove.mutate(token);
  };
  if (!data?.items.length) return null;
  return (
    <Section title={t("devices")}>
      <Stack gap={6}>
        {data.items.map(({ token, platform, registered_at }) => (
          <Group key={token} gap="xs" wrap="nowrap">
            <Text fw={500}>{PLATFORMS[platform]}</Text>
            <Code>…{token.slice(-6)}</Code>
            <Text c="dimmed" ml="auto">
              <Time at={registered_at} />
            </Text>
            {can("devices:write") && (
              <ActionIcon aria-label={t("removeDevice")} onClick={() => askToRemove(token)}>
                <X size={15} />
              </ActionIcon>
            )}
          </Group>
        ))}
      </Stack>
    </Section>
  );
}
