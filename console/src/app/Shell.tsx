import { Badge, Burger, Group, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Outlet, useLocation } from "@tanstack/react-router";
import { useEffect, useRef } from "react";
import { useTranslation } from "react-i18next";
import { Slot, useSlot } from "@/kit/Slot";
import logo from "./logo.svg";
import { Navigation } from "./Navigation";
import { Preferences } from "./Preferences";
import classes from "./Shell.module.css";
import { SignedIn, useSession } from "./session";

export function Shell() {
  return (
    <SignedIn>
      <Layout />
    </SignedIn>
  );
}

function Layout() {
  const { t } = useTranslation();
  const { project } = useSession();
  const { pathname } = useLocation();
  const [opened, { toggle, close }] = useDisclosure();
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    close();
    main.current?.scrollTo(0, 0);
  }, [pathname]);
  const hasSwitcher = useSlot("sidebar.top").length > 0;
  return (
    <div className={classes.shell}>
      <a href="#main" className={classes.skip}>
        {t("nav.skip")}
      </a>
      <aside className={classes.sidebar} data-opened={opened || undefined}>
        <div className={classes.brand}>
          <img src={logo} alt="Rumbo" width={26} height={26} />
          {hasSwitcher ? (
            <Slot name="sidebar.top" />
          ) : (
            <Text fw={600} truncate>
              {project.name}
            </Text>
          )}
        </div>
        <Navigation />
      </aside>
      <header className={classes.topbar}>
        <Burger
          opened={opened}
          onClick={toggle}
          hiddenFrom="sm"
          size="sm"
          aria-label={t("nav.label")}
        />
        {project.is_test && (
          <Badge color="orange" visibleFrom="sm">
            {t("testProject")}
          </Badge>
        )}
        <Slot name="topbar.start" />
        <Group ml="auto" gap={4} wrap="nowrap">
          <Preferences />
          <Slot name="topbar" />
        </Group>
      </header>
      <main ref={main} id="main" tabIndex={-1} className={classes.main}>
        <Slot name="banner" />
        <Outlet />
      </main>
    </div>
  );
}
