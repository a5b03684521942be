import { FileUp } from "lucide-react";
import { useTranslation } from "react-i18next";
import { ButtonLink, useQueryParams, useSession } from "@/kit";
import { ExportButton } from "./ExportButton";

export default function ListActions() {
  const { t } = useTranslation("imports");
  const { can } = useSession();
  const [{ tag }] = useQueryParams();
  return (
    <>
      <ExportButton of={tag ? { tag } : undefined}>
        {t(tag ? "exportTag" : "exportAll")}
      </ExportButton>
      {can("subscribers:import") && (
        <ButtonLink to="/imports" variant="default" leftSection={<FileUp size={15} />}>
          {t("import")}
        </ButtonLink>
      )}
    </>
  );
}
