import { Text } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { type Schemas, TextLink } from "@/kit";
import { localeName } from "./document";

export default function TemplateUsed({ delivery }: { delivery: Schemas["DeliveryDetail"] }) {
  const { t } = useTranslation("templates");
  const used = delivery.template;
  if (!used) return null;
  const link = (key: string, version: number | null) => (
    <TextLink
      to="/templates/$key"
      params={{ key }}
      search={{ version: String(version) }}
      underline="always"
    >
      {t("keyAndVersion", { key, version })}
    </TextLink>
  );
  return (
    <Text c="dimmed">
      {t("template")}: {link(used.key, used.version)}
      {used.locale && ` · ${localeName(used.locale)}`}
      {used.layout && (
        <>
          {` · ${t("layout")}: `}
          {link(used.layout, used.layout_version)}
        </>
      )}
    </Text>
  );
}
