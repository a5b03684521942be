"""Conditions and the entries of a trail, in plain words."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import orjson

from rumbo.engine.filters import AllOf, AnyOf, Filter, Predicate
from rumbo.engine.messages import SendingAction
from rumbo.engine.model import find
from rumbo.engine.operators import OPERATORS
from rumbo.engine.program import Node, Program
from rumbo.web.paging import Answer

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


def findings(conditions: Filter, evidence: Sequence[Sequence[Any]] | None) -> list[Finding]:
    """The evidence is in the order in which the conditions were tried, and stops where they did."""
    found: list[Finding] = []
    _replay(conditions.root, False, iter(evidence or ()), found)
    return found


def _replay(
    conditions: Sequence[Predicate | AnyOf | AllOf],
    decisive: bool,
    evidence: Iterator[Sequence[Any]],
    found: list[Finding],
) -> bool:
    for condition in conditions:
        if isinstance(condition, AnyOf):
            held = _replay(condition.any, True, evidence, found)
        elif isinstance(condition, AllOf):
            held = _replay(condition.all, False, evidence, found)
        elif tried := next(evidence, None):
            held = tried[0]
            found.append(Finding(held=held, text=f"{_claim(condition)}: {_value(*tried)}."))
        else:
            break
        if held == decisive:
            return decisive
    return not decisive


def _claim(predicate: Predicate) -> str:
    verb = _VERBS.get(predicate.operator, predicate.operator.replace("_", " "))
    operand = OPERATORS[predicate.operator].operand
    if operand == "none":
        return f"{predicate.field} {verb}"
    if operand == "period":
        return f"{predicate.field} {verb} {predicate.value['duration']:g} {predicate.value['unit']}"
    return f"{predicate.field} {verb} {predicate.value_from or _quoted(predicate.value)}"


def _value(held: bool, value: Any) -> str:
    seen = "it had no value" if value is None else f"it was {_quoted(value)}"
    return f"{'yes' if held else 'no'}, {seen}"


def _quoted(value: Any) -> str:
    return orjson.dumps(value).decode()


def local_time(instant: datetime, zone: ZoneInfo) -> str:
    local = instant.astimezone(zone)
    return f"{local:%a} {local.day} {local:%b %Y} at {local:%H:%M} ({zone.key})"


def label(node: Node) -> str:
    return node.action.label if node.action.action_type else "Nothing"


def tell(
    program: Program, node: Node, outcome: str, detail: Any, zone: ZoneInfo
) -> tuple[str, list[Finding]] | None:
    """One entry of a trail. None if it is not worth a line."""
    name = label(node)
    match outcome:
        case "went_to":
            return _branching(node, *detail)
        case "exited" if exit := program.document.exit:
            return "The exit conditions held.", findings(exit.conditions, detail)
        case "waiting" if detail:
            until = local_time(datetime.fromisoformat(detail), zone)
            text = f"It began to wait, until {until}{' at most' * bool(node.action.assumes)}."
        case "done" if node.action.waits() and not detail:
            text = "The wait ended."
        case "done" if node.action.action_type:
            text = f"{name}: {_result(node, detail)}"
        case "failed":
            text = f"{name} failed. {detail}"
        case "heard":
            text = f"The event '{detail}' came." if detail else "Another entry joined its digest."
        case "moved":
            text = f"It was moved to a newer version by {detail['by']}."
        case "retried" | "skipped":
            text = f"{name} was {outcome} by an operator."
        case "completed":
            text = f"The run completed. {detail or ''}"
        case "cancelled":
            text = f"The run was cancelled. {detail or ''}"
        case _:
            return None
    return text.strip(), []


def _result(node: Node, note: Any) -> str:
    match note:
        case {"status": "skipped", "reason": reason}:
            return f"the message was skipped. {reason}"
        case {"status": "sent"}:
            return "sent."
        case {"event": event}:
            return f"'{event}' happened."
        case {"reply": reply}:
            return f"they answered {_quoted(reply)}."
        case {"status": "resolved", "outcome": outcome}:
            return f"the decision was '{outcome}'."
        case {"count": count}:
            return f"it closed with {count} in it."
    return "queued." if isinstance(node.action, SendingAction) else "done."


def _branching(node: Node, step: str, note: Any) -> tuple[str, list[Finding]]:
    text = f"{label(node)}: went to '{step}'"
    filters = [conditions for _, conditions in find(node.action, Filter)]
    if isinstance(note, dict) and note.get("timed_out"):
        return f"{text}, as the time was up.", []
    if not isinstance(note, list) or not filters:
        return f"{text}.", []
    # A condition notes its evidence; an action with cases notes that of each case that it tried.
    has_cases = not any(isinstance(one, list) and one and type(one[0]) is bool for one in note)
    tried = zip(filters, note if has_cases else [note], strict=False)
    return f"{text}.", [found for conditions, seen in tried for found in findings(conditions, seen)]
