import { Compass, Lock } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ButtonLink } from "@/kit/links";
import { EmptyState } from "@/kit/states";
import { SettingsNavigation } from "./Navigation";
import type { Screen } from "./registry";
import classes from "./Shell.module.css";
import { useSession } from "./session";

export function PageFrame({ screen, children }: { screen: Screen; children: ReactNode }) {
  const { t } = useTranslation();
  const { allows } = useSession();
  if (!allows(screen)) {
    return (
      <EmptyState
        isPage
        icon={Lock}
        title={t("forbidden.title")}
        description={t("forbidden.hint")}
      />
    );
  }
  if (screen.layout === "fill") return <div className={classes.fill}>{children}</div>;
  if (!screen.path.startsWith("/settings")) return <div className={classes.page}>{children}</div>;
  return (
    <div className={`${classes.page} ${classes.settings}`}>
      <SettingsNavigation />
      <div>{children}</div>
    </div>
  );
}

export function Missing() {
  const { t } = useTranslation();
  return (
    <EmptyState
      isPage
      icon={Compass}
      title={t("missing.title")}
      description={t("missing.hint")}
      action={<ButtonLink to="/">{t("missing.home")}</ButtonLink>}
    />
  );
}
