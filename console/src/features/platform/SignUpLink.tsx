import { Text } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { $api, TextLink } from "@/kit";

export default function SignUpLink() {
  const { t } = useTranslation("platform");
  const isOpen = $api.useQuery("get", "/api/sign-up").data?.open;
  return (
    isOpen && (
      <Text size="sm" ta="center">
        <TextLink to="/sign-up">{t("signUp")}</TextLink>
      </Text>
    )
  );
}
