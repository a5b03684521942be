import { useTranslation } from "react-i18next";
import { asOption, Choice } from "@/features/workflows/widgets/Choice";
import { $api, useSession, type WidgetProps } from "@/kit";

/** A project has at most one page of them. */
export const useTopics = () =>
  $api.useQuery("get", "/api/topics", {}, { enabled: useSession().can("consent:read") });

export default function TopicWidget({ input, value, onChange }: WidgetProps<string>) {
  const { t } = useTranslation("workflows");
  const topics = useTopics().data?.items ?? [];
  return (
    <Choice
      {...input}
      {...{ value, onChange }}
      clearable
      placeholder={t("pickers.chooseOrType")}
      options={topics.map(({ key, name }) => ({ value: key, label: name }))}
      invent={(key) => [asOption(key)]}
    />
  );
}
