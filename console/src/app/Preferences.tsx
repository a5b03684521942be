import { ActionIcon, Menu, useMantineColorScheme } from "@mantine/core";
import { Check, Languages, SunMoon } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { chooseLanguage, LANGUAGES } from "@/i18n";

interface ChoiceProps<T> {
  label: string;
  icon: ReactNode;
  options: Record<T & string, string>;
  value: string;
  onChange: (value: T) => void;
}

function Choice<T>({ label, icon, options, value, onChange }: ChoiceProps<T>) {
  return (
    <Menu position="bottom-end" width={170}>
      <Menu.Target>
        <ActionIcon size="lg" aria-label={label}>
          {icon}
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {Object.entries<string>(options).map(([option, name]) => (
          <Menu.Item
            key={option}
            onClick={() => onChange(option as T)}
            rightSection={option === value && <Check size={14} />}
          >
            {name}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

/** The language and the theme, which belong to the browser. */
export function Preferences() {
  const { t, i18n } = useTranslation();
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  return (
    <>
      <Choice
        label={t("language")}
        icon={<Languages size={18} />}
        options={LANGUAGES}
        value={i18n.language}
        onChange={chooseLanguage}
      />
      <Choice
        label={t("theme.label")}
        icon={<SunMoon size={18} />}
        options={{ auto: t("theme.auto"), light: t("theme.light"), dark: t("theme.dark") }}
        value={colorScheme}
        onChange={setColorScheme}
      />
    </>
  );
}
