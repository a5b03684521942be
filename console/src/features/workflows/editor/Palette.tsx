import { Button, SimpleGrid, Stack, Text, TextInput, Tooltip, UnstyledButton } from "@mantine/core";
import { ClipboardPaste, Search } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { serverText } from "@/kit";
import type { Preset } from "../definitions";
import { CATEGORIES, PresetIcon } from "../graph/icons";
import { SidePanel } from "../SidePanel";
import classes from "../workflows.module.css";

interface PaletteProps {
  presets: Preset[];
  onPick: (preset: Preset) => void;
  onPaste: () => void;
  onClose: () => void;
}

const folded = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const isEveryday = (preset: Preset) =>
  Number(/^(comms|flow|subscriber)\./.test(preset.action_type));

export function Palette({ presets: given, onPick, onPaste, onClose }: PaletteProps) {
  const { t } = useTranslation("workflows");
  const [search, setSearch] = useState("");
  const has = (text: string) => folded(text).includes(folded(search.trim()));
  const presets = given.toSorted((a, b) => isEveryday(b) - isEveryday(a));
  const named = presets.filter((one) => has(serverText(one.label)));
  const found = named.length
    ? named
    : presets.filter((one) => has(`${serverText(one.description)} ${one.action_type}`));
  const groups = Object.keys(CATEGORIES)
    .map((category) => ({ category, items: found.filter((one) => one.ui_category === category) }))
    .filter((group) => group.items.length);
  const first = search.trim() ? groups[0]?.items[0] : undefined;
  return (
    <SidePanel
      title={t("palette.title")}
      onClose={onClose}
      tools={
        <Button
          variant="subtle"
          color="gray"
          size="compact-sm"
          leftSection={<ClipboardPaste size={15} />}
          onClick={onPaste}
        >
          {t("edit.paste")}
        </Button>
      }
    >
      <Stack gap="sm">
        <TextInput
          autoFocus
          type="search"
          aria-label={t("palette.search")}
          placeholder={t("palette.search")}
          leftSection={<Search size={15} />}
          value={search}
          onChange={({ target }) => setSearch(target.value)}
          onKeyDown={({ key }) => key === "Enter" && first && onPick(first)}
        />
        {!groups.length && <Text c="dimmed">{t("noMatches")}</Text>}
        {groups.map(({ category, items }) => (
          <section key={category} aria-label={t(`categories.${category}`)}>
            <Text size="xs" fw={600} c="dimmed" mb={2} px={8}>
              {t(`categories.${category}`)}
            </Text>
            <SimpleGrid cols={2} spacing={0} verticalSpacing={0}>
              {items.map((preset) => (
                <Tooltip
                  key={preset.id}
                  label={serverText(preset.description).replaceAll("`", "")}
                  multiline
                  maw={280}
                  events={{ hover: true, focus: true, touch: false }}
                >
                  <UnstyledButton
                    className={classes.choice}
                    py={4}
                    data-first={preset === first || undefined}
                    onClick={() => onPick(preset)}
                  >
                    <PresetIcon preset={preset} size={26} />
                    <Text span lh={1.2}>
                      {serverText(preset.label)}
                    </Text>
                  </UnstyledButton>
                </Tooltip>
              ))}
            </SimpleGrid>
          </section>
        ))}
      </Stack>
    </SidePanel>
  );
}
