import { Stack, Text, UnstyledButton } from "@mantine/core";
import { CircleAlert, TriangleAlert } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { Definitions } from "../definitions";
import { type Doc, locate, TRIGGER } from "../model/document";
import { actionTitle } from "../words/cards";
import classes from "../workflows.module.css";
import { fieldTitle } from "./formSchema";
import type { Problem } from "./problems";

interface ListProps {
  problems: Problem[];
  doc: Doc;
  definitions: Definitions;
  onShow: (place: string) => void;
}

const MOST_SHOWN = 50;

export function ProblemList({ problems, doc, definitions, onShow }: ListProps) {
  const { t } = useTranslation("workflows");
  function title({ place, path }: Problem) {
    const card = locate(doc, place)?.card;
    const where = card
      ? actionTitle(card.action_type, definitions)
      : t(place === TRIGGER ? "trigger.title" : "tabs.settings");
    return path && path !== "action_type" ? `${where} · ${fieldTitle(path.split(".")[0])}` : where;
  }
  return (
    <Stack gap={0}>
      {problems.slice(0, MOST_SHOWN).map((problem, index) => (
        <UnstyledButton
          key={index}
          className={classes.choice}
          onClick={() => onShow(problem.place)}
        >
          {problem.severity === "error" ? (
            <CircleAlert size={16} color="var(--mantine-color-error)" />
          ) : (
            <TriangleAlert size={16} color="var(--mantine-color-orange-text)" />
          )}
          <Stack component="span" gap={0} miw={0}>
            <Text span fw={500}>
              {title(problem)}
            </Text>{" "}
            <Text span size="xs" c="dimmed">
              {problem.message}
            </Text>
          </Stack>
        </UnstyledButton>
      ))}
      {problems.length > MOST_SHOWN && (
        <Text c="dimmed" p={8}>
          {t("problems.more", { count: problems.length - MOST_SHOWN })}
        </Text>
      )}
    </Stack>
  );
}
