import { Badge } from "@mantine/core";
import { Link, useLocation } from "@tanstack/react-router";
import { Settings } from "lucide-react";
import { useTranslation } from "react-i18next";
import { NAV_GROUPS, type NavItem, registry } from "./registry";
import classes from "./Shell.module.css";
import { useSession } from "./session";

const noCount = () => undefined;

function Item({ item, exact }: { item: NavItem; exact?: boolean }) {
  const { t } = useTranslation();
  const useCount = item.useCount ?? noCount;
  const count = useCount();
  return (
    <Link to={item.to} className={classes.link} activeOptions={{ exact, includeSearch: false }}>
      <item.icon size={16} />
      {t(item.label)}
      {count ? (
        <Badge ml="auto" size="sm">
          {count > 99 ? "99+" : count}
        </Badge>
      ) : null}
    </Link>
  );
}

function useItems() {
  const { allows } = useSession();
  return Object.groupBy(registry.nav.filter(allows), (item) => item.group);
}

export function Navigation() {
  const { t } = useTranslation();
  const items = useItems();
  const inSettings = useLocation().pathname.startsWith("/settings");
  const firstSetting = items.settings?.[0];
  return (
    <nav aria-label={t("nav.label")} className={classes.navigation}>
      {NAV_GROUPS.filter((group) => items[group]).map((group) => (
        <div key={group}>
          {group !== "main" && <div className={classes.group}>{t(`nav.${group}`)}</div>}
          {items[group]?.map((item) => (
            <Item key={item.to} item={item} exact={item.to === "/"} />
          ))}
        </div>
      ))}
      {firstSetting && (
        <div className={classes.last} data-active={inSettings || undefined}>
          <Item item={{ ...firstSetting, label: "nav.settings", icon: Settings }} />
        </div>
      )}
    </nav>
  );
}

export function SettingsNavigation() {
  const { t } = useTranslation();
  return (
    <nav aria-label={t("nav.settings")}>
      {useItems().settings?.map((item) => (
        <Item key={item.to} item={item} exact={item.to === "/settings"} />
      ))}
    </nav>
  );
}
