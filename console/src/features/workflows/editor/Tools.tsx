import { ActionIcon, Divider, Kbd, Popover, Table } from "@mantine/core";
import { ArrowDown, ArrowUp, Copy, CopyPlus, Keyboard, Redo2, Trash2, Undo2 } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Tool } from "../graph/Controls";
import type { Commands } from "./commands";
import type { Draft } from "./draft";

export function CardTools({ commands, editable }: { commands: Commands; editable: boolean }) {
  const { t } = useTranslation("workflows");
  const copy = <Tool label={t("copy")} Icon={Copy} onClick={commands.copyByButton} />;
  if (!editable) return copy;
  return (
    <>
      {commands.beside(-1) && (
        <Tool label={t("moveUp")} Icon={ArrowUp} onClick={() => commands.shift(-1)} />
      )}
      {commands.beside(1) && (
        <Tool label={t("moveDown")} Icon={ArrowDown} onClick={() => commands.shift(1)} />
      )}
      {copy}
      <Tool label={t("edit.duplicate")} Icon={CopyPlus} onClick={commands.duplicate} />
      <Tool label={t("delete")} Icon={Trash2} onClick={commands.remove} />
    </>
  );
}

const MOD = /Mac|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";
const KEYS = {
  choose: ["← ↑ ↓ →"],
  several: ["Shift"],
  add: ["A"],
  move: ["Alt ↑", "Alt ↓"],
  clipboard: [`${MOD} C`, `${MOD} X`, `${MOD} V`],
  duplicate: [`${MOD} D`],
  remove: ["Delete"],
  undo: [`${MOD} Z`, `${MOD} Shift Z`],
  zoom: ["+", "−", "0"],
};

export function CanvasTools({ draft }: { draft: Draft }) {
  const { t } = useTranslation("workflows");
  const { past, future } = draft.state.history;
  return (
    <>
      <Divider orientation="vertical" mx={3} />
      <Tool label={t("edit.undo")} Icon={Undo2} disabled={!past.length} onClick={draft.undo} />
      <Tool label={t("edit.redo")} Icon={Redo2} disabled={!future.length} onClick={draft.redo} />
      <Popover position="top-start" shadow="md">
        <Popover.Target>
          <ActionIcon aria-label={t("keys.title")}>
            <Keyboard size={16} />
          </ActionIcon>
        </Popover.Target>
        <Popover.Dropdown p="xs">
          <Table withRowBorders={false} verticalSpacing={4}>
            <Table.Tbody>
              {Object.entries(KEYS).map(([name, keys]) => (
                <Table.Tr key={name}>
                  <Table.Td>{t(`keys.${name}`)}</Table.Td>
                  <Table.Td ta="right">
                    {keys.map((key) => (
                      <Kbd key={key} size="xs" ml={4}>
                        {key}
                      </Kbd>
                    ))}
                  </Table.Td>
                </Table.Tr>
              ))}
            </Table.Tbody>
          </Table>
        </Popover.Dropdown>
      </Popover>
    </>
  );
}
