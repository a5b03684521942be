import { Group } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { $api, type Schemas, Section, TextLink } from "@/kit";

export default function Memberships({ subscriber }: { subscriber: Schemas["Subscriber"] }) {
  const { t } = useTranslation("segments");
  const { data } = $api.useQuery("get", "/api/subscribers/{external_id}/segments", {
    params: { path: { external_id: subscriber.external_id } },
  });
  if (!data?.items.length) return null;
  return (
    <Section title={t("title")}>
      <Group gap="xs" style={{ columnGap: 16 }}>
        {data.items.map(({ key, name }) => (
          <TextLink key={key} to="/segments/$key" params={{ key }}>
            {name}
          </TextLink>
        ))}
      </Group>
    </Section>
  );
}
