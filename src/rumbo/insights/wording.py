"""Conditions and the entries of a trail, in plain words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
from zoneinfo import ZoneInfo

import orjson

from rumbo.engine.filters import AllOf, AnyOf, Filter, Predicate
from rumbo.engine.messages import SendingAction
from rumbo.engine.model import find
from rumbo.engine.operators import OPERATORS
from rumbo.engine.program import Node, Program
from rumbo.insights import spanish
from rumbo.web.paging import Answer

Language = Literal["en", "es"]

_VERBS = {
    "eq": "is",
    "neq": "is not",
    "gt": "is greater than",
    "gte": "is at least",
    "lt": "is less than",
    "lte": "is at most",
    "in": "is one of",
    "not_in": "is none of",
    "not_contains": "does not contain",
    "exists": "has a value",
    "not_exists": "has no value",
    "within_last": "is within the last",
    "not_within_last": "is not within the last",
    "older_than": "is older than",
    "changed": "has changed",
}


class Finding(Answer):
    """One condition that was tried, or one message that was lost."""

    held: bool
    text: str


@dataclass(frozen=True, slots=True)
class Voice:
    """The reader's language, and the time zone of the person that it tells of."""

    language: Language
    zone: ZoneInfo

    def say(self, english: str, *values: object) -> str:
        phrase = spanish.PHRASES.get(english, english) if self.language == "es" else english
        return phrase.format(*values)

    def name(self, label: str) -> str:
        """Labels are English throughout the API. The marks tell the console to translate one."""
        return label if self.language == "en" else f"«{label}»"

    def label(self, node: Node) -> str:
        return self.name(node.action.label) if node.action.action_type else self.say("Nothing")

    def time(self, instant: datetime) -> str:
        local = instant.astimezone(self.zone)
        weekday, month = f"{local:%a}", f"{local:%b}"
        if self.language == "es":
            weekday, month = spanish.WEEKDAYS[local.weekday()], spanish.MONTHS[local.month - 1]
        day = f"{weekday} {local.day} {month} {local.year}"
        return self.say("{} at {} ({})", day, f"{local:%H:%M}", self.zone.key)


def findings(
    voice: Voice, conditions: Filter, evidence: Sequence[Sequence[Any]] | None
) -> list[Finding]:
    """The evidence is in the order in which the conditions were tried, and stops where they did."""
    found: list[Finding] = []
    _replay(voice, conditions.root, False, iter(evidence or ()), found)
    return found


def _replay(
    voice: Voice,
    conditions: Sequence[Predicate | AnyOf | AllOf],
    decisive: bool,
    evidence: Iterator[Sequence[Any]],
    found: list[Finding],
) -> bool:
    for condition in conditions:
        if isinstance(condition, AnyOf):
            held = _replay(voice, condition.any, True, evidence, found)
        elif isinstance(condition, AllOf):
            held = _replay(voice, condition.all, False, evidence, found)
        elif tried := next(evidence, None):
            held = tried[0]
            text = f"{_claim(voice, condition)}: {_value(voice, *tried)}."
            found.append(Finding(held=held, text=text))
        else:
            break
        if held == decisive:
            return decisive
    return not decisive


def _claim(voice: Voice, predicate: Predicate) -> str:
    verb = voice.say(_VERBS.get(predicate.operator, predicate.operator.replace("_", " ")))
    operand = OPERATORS[predicate.operator].operand
    if operand == "none":
        return f"{predicate.field} {verb}"
    if operand == "period":
        unit = voice.say(predicate.value["unit"])
        return f"{predicate.field} {verb} {predicate.value['duration']:g} {unit}"
    return f"{predicate.field} {verb} {predicate.value_from or _quoted(predicate.value)}"


def _value(voice: Voice, held: bool, value: Any) -> str:
    seen = voice.say("it had no value") if value is None else voice.say("it was {}", _quoted(value))
    return voice.say("yes, {}" if held else "no, {}", seen)


def _quoted(value: Any) -> str:
    return orjson.dumps(value).decode()


def tell(
    voice: Voice, program: Program, node: Node, outcome: str, detail: Any
) -> tuple[str, list[Finding]] | None:
    """One entry of a trail. None if it is not worth a line."""
    say, name = voice.say, voice.label(node)
    match outcome:
        case "went_to":
            return _branching(voice, node, *detail)
        case "exited" if exit := program.document.exit:
            return say("The exit conditions held."), findings(voice, exit.conditions, detail)
        case "waiting" if detail and node.action.assumes:
            until = voice.time(datetime.fromisoformat(detail))
            text = say("It began to wait, until {} at most.", until)
        case "waiting" if detail:
            text = say("It began to wait, until {}.", voice.time(datetime.fromisoformat(detail)))
        case "done" if node.action.waits() and not detail:
            text = say("The wait ended.")
        case "done" if node.action.action_type:
            text = f"{name}: {_result(voice, node, detail)}"
        case "failed":
            text = say("{} failed. {}", name, detail)
        case "heard" if detail:
            text = say("The event '{}' came.", detail)
        case "heard":
            text = say("Another entry joined its digest.")
        case "moved":
            text = say("It was moved to a newer version by {}.", detail["by"])
        case "retried":
            text = say("{} was retried by an operator.", name)
        case "skipped":
            text = say("{} was skipped by an operator.", name)
        case "completed":
            text = say("The run completed. {}", detail or "")
        case "cancelled":
            text = say("The run was cancelled. {}", detail or "")
        case _:
            return None
    return text.strip(), []


def _result(voice: Voice, node: Node, note: Any) -> str:
    match note:
        case {"status": "skipped", "reason": reason}:
            return voice.say("the message was skipped. {}", reason)
        case {"status": "sent"}:
            return voice.say("sent.")
        case {"event": event}:
            return voice.say("'{}' happened.", event)
        case {"reply": reply}:
            return voice.say("they answered {}.", _quoted(reply))
        case {"status": "resolved", "outcome": outcome}:
            return voice.say("the decision was '{}'.", outcome)
        case {"count": count}:
            return voice.say("it closed with {} in it.", count)
    return voice.say("queued." if isinstance(node.action, SendingAction) else "done.")


def _branching(voice: Voice, node: Node, step: str, note: Any) -> tuple[str, list[Finding]]:
    text = voice.say("{}: went to '{}'", voice.label(node), step)
    filters = [conditions for _, conditions in find(node.action, Filter)]
    if isinstance(note, dict) and note.get("timed_out"):
        return voice.say("{}, as the time was up.", text), []
    if not isinstance(note, list) or not filters:
        return f"{text}.", []
    # A condition notes its evidence; an action with cases notes that of each case that it tried.
    has_cases = not any(isinstance(one, list) and one and type(one[0]) is bool for one in note)
    tried = zip(filters, note if has_cases else [note], strict=False)
    return f"{text}.", [found for one, seen in tried for found in findings(voice, one, seen)]
