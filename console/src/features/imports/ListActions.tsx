import { Button } from "@mantine/core";
import { Download, FileUp } from "lucide-react";
import { useTranslation } from "react-i18next";
import { ButtonLink, download, useAction, useQueryParams, useSession } from "@/kit";

export default function ListActions() {
  const { t } = useTranslation("imports");
  const { can } = useSession();
  const [{ tag }] = useQueryParams();
  const query = tag ? `?${new URLSearchParams({ tag })}` : "";
  const save = useAction(() => download(`/api/exports/subscribers.csv${query}`, "subscribers.csv"));
  return (
    <>
      {can("subscribers:export") && (
        <Button
          variant="default"
          leftSection={<Download size={15} />}
          loading={save.isPending}
          onClick={() => save.mutate()}
        >
          {t(tag ? "exportTag" : "exportAll")}
        </Button>
      )}
      {can("subscribers:import") && (
        <ButtonLink to="/imports" variant="default" leftSection={<FileUp size={15} />}>
          {t("import")}
        </ButtonLink>
      )}
    </>
  );
}
