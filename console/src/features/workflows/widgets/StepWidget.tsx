import { createContext, use } from "react";
import { useTranslation } from "react-i18next";
import type { WidgetProps } from "@/kit";
import type { Definitions } from "../definitions";
import { type Doc, GOTO, plainJump, stepOf } from "../model/document";
import { atCard, NEW_BRANCH } from "../model/edits";
import { buildGraph } from "../model/graph";
import { cardInWords } from "../words/cards";
import { Choice } from "./Choice";

/** The workflow around the form, and the card that the form is for. */
export const Surroundings = createContext<
  { doc: Doc; definitions: Definitions; uid: string } | undefined
>(undefined);

/** People choose a card; the edit makes it the start of a step if it is not one yet. */
export function StepWidget({ input, value, onChange, schema }: WidgetProps<string>) {
  const { t } = useTranslation("workflows");
  const around = use(Surroundings);
  if (!around) return null;
  const { doc, definitions, uid } = around;
  const cards = buildGraph(doc, definitions.actions).nodes.filter(
    ({ card }) => card && card.action_type !== GOTO,
  );
  const options = cards.flatMap(({ card, at }, number) =>
    card && at
      ? [
          {
            value: at.index ? atCard(card.uid) : at.step,
            label: `${number + 1}. ${cardInWords(card, definitions)}`.slice(0, 90),
            uid: card.uid,
          },
        ]
      : [],
  );
  function nameOf(id: string) {
    const step = stepOf(doc, id);
    const onward = options.find((one) => one.value === plainJump(step?.actions[0]));
    return onward?.label ?? (step && !step.actions.length ? t("graph.exit") : id);
  }
  return (
    <Choice
      {...input}
      placeholder={t("pickers.card")}
      clearable={schema.nullable}
      options={[
        ...options.filter((one) => one.uid !== uid || schema.nullable),
        { value: NEW_BRANCH, label: t("pickers.newBranch") },
      ]}
      nameOf={nameOf}
      value={value}
      onChange={onChange}
    />
  );
}
