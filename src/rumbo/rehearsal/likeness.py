"""Telling which people a workflow cannot tell apart, so that one simulation serves them all.

Two people are alike if every condition has the same answer for both, every value that is computed
with is equal, and every value that is only printed is there for both or for neither. A value in
doubt is compared whole, which costs time and never accuracy.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

import orjson

from rumbo.engine.action import Action
from rumbo.engine.calendar import Period
from rumbo.engine.filters import Predicate
from rumbo.engine.model import Json, find
from rumbo.engine.operators import OPERATORS
from rumbo.engine.paths import Parts, Path, read
from rumbo.engine.program import Program
from rumbo.engine.project import World
from rumbo.engine.scalars import as_instant
from rumbo.engine.segments import SEGMENTS
from rumbo.engine.simulation import Simulation
from rumbo.engine.templates import Content, Template

# Actions read these without naming them: for the time of day, the language and the address.
_ALWAYS_WHOLE = {("timezone",), ("locale",)}
_ALWAYS_PRESENCE = {("email",), ("phone",), ("devices",)}
# Stands for the times of earlier messages, which frequency caps treat as conditions treat a date.
_SENT = ("(sent)",)

# When a person's recent messages left, by channel.
Sent = tuple[tuple[str, tuple[datetime, ...]], ...]


class Likeness:
    def __init__(self, program: Program, world: World) -> None:
        self._whole: set[Parts] = set(_ALWAYS_WHOLE)
        self._present: set[Parts] = set(_ALWAYS_PRESENCE)
        self._periods: dict[Parts, set[timedelta]] = defaultdict(set)
        self._edges: dict[Parts, list[datetime]] = defaultdict(list)
        """For each date, the values at which some condition's answer has been seen to turn."""
        if caps := world.project.settings.frequency_caps:
            self._periods[_SENT] = {cap.length for cap in caps}
        self._instants: set[datetime] = set()
        self._contents: set[Content] = set()
        self._chances = [
            (node.action.chance, program.workflow_id, node.step)
            for node in program.nodes
            if type(node.action).chance is not Action.chance
        ]
        actions = [node.action for node in program.nodes]
        reads_segments = any(path[:2] == SEGMENTS for path in program.paths_with_borrowed(world))
        segments = world.catalog["segment"] if reads_segments else None
        configs = [program.trigger, program.document.exit, program.document.goal, actions, segments]
        self._answers = [
            (path, _answering(predicates, world.now))
            for path, predicates in self._sort_predicates(configs).items()
        ]
        for action in actions:
            content = getattr(action, "content", None)
            late = content.parts.values() if isinstance(content, Content) else ()
            for _, template in find(action, Template):
                if not any(template is part for part in late):
                    self._whole |= _of_subscriber(template.paths)

    def _sort_predicates(self, configs: list[Any]) -> dict[Parts, list[Predicate]]:
        """Returns those whose answer does not depend on the time or on another value."""
        plain = defaultdict(list)
        understood = set()
        for _, predicate in find(configs, Predicate):
            for path in _of_subscriber([predicate.field.parts]):
                # Actions add and remove tags, which keeps only the answer to "has this one" alike.
                has_tag = len(predicate.field.parts) == 2 and "contains" in predicate.operator
                if predicate.value_from or (path == ("tags",) and not has_tag):
                    continue
                understood.add(id(predicate.field))
                if OPERATORS[predicate.operator].operand == "period":
                    self._periods[path] |= {Period(**predicate.value).length, timedelta()}
                else:
                    plain[path].append(predicate)
        others = (path.parts for _, path in find(configs, Path) if id(path) not in understood)
        self._whole |= _of_subscriber(others)
        return plain

    def of(self, subscriber: Json, sent: Sent) -> Hashable:
        key: list[object] = [orjson.dumps([read(subscriber, path) for path in self._whole])]
        for path in self._present:
            value = read(subscriber, path)
            key.append(len(value) if type(value) is list else type(value) if value else repr(value))
        for path, answer in self._answers:
            key.append(answer(orjson.dumps(read(subscriber, path))))
        for path in self._periods:
            key.append(_between(self._edges[path], as_instant(read(subscriber, path))))
        for channel, times in sent:
            key.append((channel, *(_between(self._edges[_SENT], at) for at in sorted(times))))
        for chance, workflow_id, step in self._chances:
            key.append(chance(workflow_id, step, subscriber["external_id"]))
        return tuple(key)

    def learn(self, simulation: Simulation) -> bool:
        """Takes in what only running shows. Returns whether earlier keys are now out of date."""
        if new := simulation.instants - self._instants:
            self._instants |= new
            for path, periods in self._periods.items():
                edges = (at - period for at in new for period in periods)
                self._edges[path] = sorted({*self._edges[path], *edges})
        known = len(self._whole) + len(self._present)
        for message in simulation.messages:
            if (content := message.send.content) and content not in self._contents:
                self._contents.add(content)
                for template in content.parts.values():
                    self._whole |= _of_subscriber(template.computed_paths)
                    self._present |= _of_subscriber(template.paths)
        return len(self._whole) + len(self._present) > known


def _of_subscriber(paths: Iterable[Parts]) -> set[Parts]:
    """How many tags there will be, after an action has added one, depends on all of them."""
    return {p[1:2] if p[1:2] == ("tags",) else p[1:] for p in paths if p[0] == "subscriber"}


def _answering(predicates: list[Predicate], now: datetime) -> Callable[[bytes], bytes]:
    tests = [(OPERATORS[predicate.operator].test, predicate.value) for predicate in predicates]

    @lru_cache(maxsize=4_096)
    def answer(encoded: bytes) -> bytes:
        value = orjson.loads(encoded)
        return bytes(test(value, operand, now) for test, operand in tests)

    return answer


def _between(edges: list[datetime], instant: datetime | None) -> Hashable:
    if instant is None:
        return None
    position = bisect_left(edges, instant)
    if position < len(edges) and edges[position] == instant:
        return instant
    return edges[position - 1] if position else None, *edges[position : position + 1]
