import { Text } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { $api, formatDate } from "@/kit";
import type { PreviewProps } from "../words/looks";
import classes from "../workflows.module.css";

export default function NextStarts({ config: { cron, at } }: PreviewProps) {
  const { t } = useTranslation("workflows");
  const { data } = $api.useQuery(
    "post",
    "/api/drafts/schedule",
    { body: { trigger: { type: "scheduled", cron, at } } },
    { enabled: Boolean(cron || at) },
  );
  if (!data?.starts.length) return null;
  return (
    <div className={classes.note}>
      <Text fw={500}>{t("wait.nextStarts", { zone: data.timezone.replaceAll("_", " ") })}</Text>
      {data.starts.map((start) => (
        <Text key={start} c="dimmed">
          {formatDate(start, "datetime", data.timezone)}
        </Text>
      ))}
    </div>
  );
}
