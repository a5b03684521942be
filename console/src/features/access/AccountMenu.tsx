import { ActionIcon, Menu, Text } from "@mantine/core";
import { CircleUser, LogOut } from "lucide-react";
import { useEffect, useEffectEvent } from "react";
import { useTranslation } from "react-i18next";
import { chooseLanguage, hasChosenLanguage } from "@/i18n";
import { api, useAction, useGo, useSession } from "@/kit";
import { enter } from "./Gate";

type Language = Parameters<typeof chooseLanguage>[0];

/** A member's emails follow the language they choose, and a new browser starts in it. */
function useMembersLanguage() {
  const shown = useTranslation().i18n.language as Language;
  const saved = useSession().member.locale as Language | null;
  const save = useAction((locale: Language) =>
    api.PUT("/api/session/profile", { body: { locale } }),
  );
  const reconcile = useEffectEvent((language: Language) => {
    if (language === saved) return;
    if (hasChosenLanguage()) save.mutate(language);
    else if (saved) chooseLanguage(saved);
  });
  useEffect(() => reconcile(shown), [shown]);
}

export default function AccountMenu() {
  const { t } = useTranslation("access");
  const { member } = useSession();
  const go = useGo();
  const signOut = useAction(() => api.DELETE("/api/session"), {
    onSuccess: () => enter("/sign-in"),
  });
  useMembersLanguage();
  return (
    <Menu position="bottom-end" width={240}>
      <Menu.Target>
        <ActionIcon size="lg" aria-label={t("account")}>
          <CircleUser size={20} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item leftSection={<CircleUser size={15} />} onClick={() => go("/settings/profile")}>
          {member.name}
          <Text size="xs" c="dimmed" truncate maw={180}>
            {member.email}
          </Text>
        </Menu.Item>
        <Menu.Divider />
        <Menu.Item leftSection={<LogOut size={15} />} onClick={() => signOut.mutate()}>
          {t("signOut")}
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
