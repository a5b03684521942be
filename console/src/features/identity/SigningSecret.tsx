import { Button, Text } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { $api, api, CopyField, confirm, dataOf, formatDate, Section, useAction } from "@/kit";

const OVERLAP_SECONDS = 86_400;

export default function SigningSecret() {
  const { t } = useTranslation("identity");
  const { data } = $api.useQuery("get", "/api/signing-secret");
  const issue = useAction(() =>
    dataOf(api.POST("/api/signing-secret", { body: { overlap_seconds: OVERLAP_SECONDS } })),
  );
  if (!data) return null;
  const ask = async () => {
    const question = { title: t("rotate"), message: t("rotateHint"), confirmLabel: t("rotate") };
    if (!data.created_at || (await confirm(question))) issue.mutate();
  };
  return (
    <Section
      title={t("secret")}
      description={t("secretHint")}
      actions={
        <Button variant="default" loading={issue.isPending} onClick={ask}>
          {t(data.created_at ? "rotate" : "makeSecret")}
        </Button>
      }
    >
      {issue.data?.secret ? (
        <CopyField label={t("secret")} description={t("shownOnce")} value={issue.data.secret} />
      ) : (
        data.created_at && <Text>{t("madeAt", { at: formatDate(data.created_at) })}</Text>
      )}
    </Section>
  );
}
