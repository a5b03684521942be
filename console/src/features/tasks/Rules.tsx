import { useTranslation } from "react-i18next";
import { NewFormButton } from "@/features/records/forms/list";
import { PageHeader } from "@/kit";
import RuleTable from "./RuleTable";

export default function Rules() {
  const { t } = useTranslation("tasks");
  return (
    <>
      <PageHeader
        title={t("rules.title")}
        description={t("rules.description")}
        actions={<NewFormButton to="/new-rule" label={t("rules.new")} />}
      />
      <RuleTable />
    </>
  );
}
