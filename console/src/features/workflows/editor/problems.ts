import { type Fault, type Schemas, serverText } from "@/kit";
import { cardAt, type Doc, TRIGGER } from "../model/document";
import { say } from "../words/text";

/** The place of problems with the workflow's own fields. */
export const SETTINGS = "settings";

export interface Problem extends Fault {
  severity: "error" | "warning";
  /** The card's uid, the trigger or the settings. `path` is the field within it. */
  place: string;
  /** It says only that something has yet to be filled in. */
  blank: boolean;
}

const BLANK = /^(Field required|\w+ should have at least 1 )/;
const UNFINISHED = /^(Give (a|either|html)|Choose) /;

/** By place, errors first. */
export function placeProblems(doc: Doc, problems: Schemas["Problem"][]): Map<string, Problem[]> {
  const placed = problems.map(
    ({ step, action, field, path, message, severity = "error" }): Problem => {
      const card = step ? cardAt(doc, { step, index: action ?? 0 }) : undefined;
      const place = card?.uid ?? (path.split(".")[0] === "trigger" ? TRIGGER : SETTINGS);
      const blank = BLANK.test(message);
      const isStranded = step && path === `steps.${step}` && card;
      const text = blank
        ? say("problems.blank")
        : isStranded
          ? say("problems.stranded")
          : serverText(message);
      return {
        place,
        severity,
        blank: blank || UNFINISHED.test(message),
        message: text,
        path: place === SETTINGS ? path : (field ?? ""),
      };
    },
  );
  placed.sort((a, b) => a.severity.localeCompare(b.severity));
  return Map.groupBy(placed, (problem) => problem.place);
}
