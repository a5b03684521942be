import { LayoutGrid } from "lucide-react";
import { useTranslation } from "react-i18next";
import { ButtonLink } from "@/kit";

export default function GalleryLink() {
  const { t } = useTranslation("gallery");
  return (
    <ButtonLink to="/gallery" variant="default" leftSection={<LayoutGrid size={16} />}>
      {t("browse")}
    </ButtonLink>
  );
}
