"""What differs between two workflow documents, action by action."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Literal

import orjson
from pydantic import BaseModel

from rumbo.engine.model import Json, StepId, find
from rumbo.engine.program import Program, compile_document


class FieldChange(BaseModel):
    field: str
    before: Any
    after: Any


class Change(BaseModel):
    """`step` and `action` are in the later document, or in the earlier for what was removed."""

    subject: Literal["settings", "trigger", "action"]
    kind: Literal["added", "removed", "changed", "rerouted"]
    step: str | None = None
    action: int | None = None
    action_type: str | None = None
    fields: list[FieldChange] = []


@dataclass(frozen=True, slots=True)
class _Card:
    step: str
    position: int
    action_type: str
    settings: Json
    """The config without its links, which are compared by where they lead."""

    def change(self, kind: Any, fields: list[FieldChange] | None = None) -> Change:
        return Change(
            subject="action",
            kind=kind,
            step=self.step,
            action=self.position,
            action_type=self.action_type,
            fields=fields or [],
        )

    @property
    def signature(self) -> tuple[str, bytes]:
        return self.action_type, orjson.dumps(self.settings, option=orjson.OPT_SORT_KEYS)


def compare(before: Json, after: Json) -> list[Change]:
    """Splitting or renaming steps is no change as long as runs meet the same actions."""
    changes = []
    if fields := _differences(_settings(before), _settings(after)):
        changes.append(Change(subject="settings", kind="changed", fields=fields))
    if fields := _differences(_trigger(before), _trigger(after)):
        changes.append(Change(subject="trigger", kind="changed", fields=fields))
    (old, _), (new, _) = compile_document(before), compile_document(after)
    return [*changes, *_action_changes(old, new)] if old and new else changes


def _settings(document: Json) -> Json:
    return {k: v for k, v in document.items() if k not in ("format", "trigger", "steps")}


def _trigger(document: Json) -> Json:
    trigger = document.get("trigger")
    return trigger if isinstance(trigger, dict) else {"type": "manual"}


def _differences(before: Json, after: Json) -> list[FieldChange]:
    def stated(value: Any) -> Any:
        return None if value in ([], {}) else value

    return [
        FieldChange(field=name, before=before.get(name), after=after.get(name))
        for name in {**after, **before}
        if stated(before.get(name)) != stated(after.get(name))
    ]


def _action_changes(old: Program, new: Program) -> Iterator[Change]:
    were, are = _cards(old), _cards(new)
    earlier = _pair(were, are, new_steps=new.starts.keys() - old.starts.keys())
    later = {was: now for now, was in earlier.items()}
    kept = {index: index for index in earlier}

    def same_way(was: int | None, now: int | None) -> bool:
        ends = _arrival(old, was, were, later), _arrival(new, now, are, kept)
        return ends[0] == ends[1] or "fork" in ends

    if not same_way(0, 0):
        yield Change(subject="trigger", kind="rerouted")
    for index, card in are.items():
        if index not in earlier:
            yield card.change("added")
            continue
        if fields := _differences(were[earlier[index]].settings, card.settings):
            yield card.change("changed", fields)
        led, leads = _ways(old, earlier[index]), _ways(new, index)
        if not all(same_way(led.get(way), leads.get(way)) for way in {*led, *leads}):
            yield card.change("rerouted")
    yield from (card.change("removed") for index, card in were.items() if index not in later)


def _cards(program: Program) -> dict[int, _Card]:
    """By node. A plain jump is left out, as it only says where the card before it leads."""
    steps = {step.id: step for step in reversed(program.document.steps)}
    cards = {}
    for index, node in enumerate(program.nodes):
        for entry in steps[node.step].actions[node.position : node.position + 1]:
            settings = deepcopy(entry.config) | {"on_error": entry.on_error}
            for link, _ in find(node.action, StepId):
                _forget(settings, link.split("."))
            if entry.action_type != "flow.goto_step" or settings.get("skip_trigger") is False:
                cards[index] = _Card(node.step, node.position, entry.action_type, settings)
    return cards


def _forget(value: Any, path: list[str]) -> None:
    if isinstance(value, list) and len(path) > 1:
        _forget(value[int(path[0])], path[1:])
    elif isinstance(value, dict) and len(path) > 1:
        _forget(value.get(path[0]), path[1:])
    elif isinstance(value, dict):
        value.pop(path[0], None)


def _pair(were: dict[int, _Card], are: dict[int, _Card], new_steps: set[str]) -> dict[int, int]:
    """For each card that was there before, its earlier node. The surest likeness goes first."""
    likenesses: list[Callable[[_Card], Hashable]] = [
        lambda card: (card.step, card.signature),
        lambda card: card.signature,
        lambda card: (card.step, card.action_type),
        lambda card: card.action_type,
    ]
    earlier: dict[int, int] = {}
    for likeness in likenesses:
        unpaired = defaultdict(list)
        for index in sorted(were.keys() - earlier.values()):
            unpaired[likeness(were[index])].append(index)
        for index, card in are.items():
            # Its type alone identifies a card only where a split has carried it to a new step.
            doubtful = likeness is likenesses[-1] and card.step not in new_steps
            if index not in earlier and not doubtful and unpaired[likeness(card)]:
                earlier[index] = unpaired[likeness(card)].pop(0)
    return earlier


def _ways(program: Program, index: int) -> dict[str, int | None]:
    """The node that each way out leads to. The way straight on has no name."""
    node = program.nodes[index]
    ways = {field: program.starts.get(step) for field, step in find(node.action, StepId)}
    return ways if node.action.is_terminal else ways | {"": None if node.is_last else index + 1}


def _arrival(
    program: Program, index: int | None, cards: dict[int, _Card], shared: dict[int, int]
) -> int | Literal["end", "fork"]:
    """The first card from here on that both documents have."""
    passed = set()
    while index is not None and index not in passed:
        if index in shared:
            return shared[index]
        passed.add(index)
        ways = _ways(program, index)
        if "" not in ways and (len(ways) > 1 or index in cards):
            return "fork" if ways else "end"
        index = ways.get("", next(iter(ways.values()), None))
    return "end"
