"""A document compiled for the interpreter: its actions parsed and laid out in one list."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from pydantic import BaseModel, ValidationError

from rumbo.engine.action import ACTIONS, Action, OnError
from rumbo.engine.document import (
    MAX_ACTIONS,
    MAX_PROBLEMS,
    ActionEntry,
    Document,
    Problem,
    Rule,
    Step,
)
from rumbo.engine.filters import Check
from rumbo.engine.model import Json, Reference, StepId, find
from rumbo.engine.paths import Parts, Path
from rumbo.engine.project import World
from rumbo.engine.run import Outcome, Turn
from rumbo.engine.segments import SEGMENTS, segments_compared
from rumbo.engine.templates import Template
from rumbo.engine.trigger import TRIGGERS, Trigger
from rumbo.errors import did_you_mean, faults_of


class Nothing(Action):
    """Stands in a step that has no actions, and for an action that cannot be read."""

    def run(self, turn: Turn) -> Outcome:
        return None


@dataclass(frozen=True, slots=True)
class Node:
    step: str
    position: int
    action: Action
    on_error: OnError
    is_last: bool
    unreadable: ActionEntry | None = None

    def problem(self, field: str, message: str, warning: bool = False) -> Problem:
        return _action_problem(self.step, self.position, field, message, warning)


@dataclass
class Program:
    document: Document
    trigger: Trigger
    nodes: list[Node] = field(default_factory=list)
    starts: dict[str, int] = field(default_factory=dict)
    """The first node of each step."""
    workflow_id: int = 0

    def successors(self, index: int) -> Iterator[int]:
        node = self.nodes[index]
        if not node.is_last and not node.action.is_terminal:
            yield index + 1
        # Any text of an unreadable config may be a link; one mistake is not to be reported twice.
        source, kind = (node.unreadable.config, str) if node.unreadable else (node.action, StepId)
        yield from (self.starts[step] for _, step in find(source, kind) if step in self.starts)

    def reachable_from(self, index: int) -> set[int]:
        """The nodes that may come after this one."""
        return _closure(self._successors, self._successors[index])

    @cached_property
    def _successors(self) -> list[list[int]]:
        return [list(self.successors(index)) for index in range(len(self.nodes))]

    @cached_property
    def collecting(self) -> set[int]:
        """The nodes that are a digest, or lead to one."""
        digests = [index for index, node in enumerate(self.nodes) if node.action.collects_entries]
        predecessors: list[list[int]] = [[] for _ in self.nodes]
        for index, following in enumerate(self._successors if digests else ()):
            for successor in following:
                predecessors[successor].append(index)
        return _closure(predecessors, digests)

    @cached_property
    def exit_conditions(self) -> Check | None:
        exit = self.document.exit
        return exit.conditions.holds if exit and exit.conditions.root else None

    @cached_property
    def awaited_events(self) -> set[str]:
        return {name for node in self.nodes for name in node.action.events()}

    @cached_property
    def watched_events(self) -> set[str]:
        """The events that its live runs must hear of."""
        exit, goal = self.document.exit, self.document.goal
        paths = [path for _, path in paths_in(exit) if path[:2] == ("subscriber", "events")]
        return {
            *self.awaited_events,
            *(exit.events if exit else ()),
            *(str(name) for path in paths for name in path[2:]),
            *([goal.event] if goal and goal.exit else ()),
        }

    @cached_property
    def reentry_rule(self) -> Rule:
        # What comes just after a digest has closed must open the next one.
        waits = any(node.action.waits() for node in self.nodes) and not self.collecting
        return self.document.reentry.rule or ("not_while_inside" if waits else "always")

    @cached_property
    def entry_paths(self) -> set[Parts]:
        """What deciding on an entry reads."""
        return {path for _, path in paths_in([self.trigger, self.document.reentry])}

    @cached_property
    def paths(self) -> set[Parts]:
        """What anything in the workflow reads."""
        needed = {tuple(path.split(".")) for node in self.nodes for path in node.action.reads}
        return {path for _, path in paths_in(self._parts)} | needed

    def paths_with_borrowed(self, world: World) -> set[Parts]:
        """Also what the templates that it names read, which changes without publishing."""
        borrowed = list(borrowed_by(self._references, world))
        return self.paths | {path for _, parts in borrowed for _, path in paths_in(parts)}

    @cached_property
    def _references(self) -> list[Reference]:
        return [reference for _, reference in find(self._parts, Reference)]

    @cached_property
    def references(self) -> dict[str, set[str]]:
        """The keys to load into the catalog, by kind."""
        wanted = {kind: set[str]() for node in self.nodes for kind in node.action.catalogs}
        for reference in self._references:
            wanted.setdefault(reference.kind, set()).add(str(reference))
        if any(path[:2] == SEGMENTS for path in self.paths):
            wanted.setdefault("segment", set()).update(segments_compared(self._parts))
        return wanted

    @property
    def _parts(self) -> list[BaseModel]:
        return [self.trigger, self.document, *(node.action for node in self.nodes)]


def _closure(links: list[list[int]], first: list[int]) -> set[int]:
    reached, pending = set(first), list(first)
    while pending:
        new = set(links[pending.pop()]) - reached
        reached |= new
        pending += new
    return reached


def paths_in(config: object) -> Iterator[tuple[str, Parts]]:
    """Each path of the context that a config reads, with the field that reads it."""
    for name, path in find(config, Path):
        yield name, path.parts
    for name, template in find(config, Template):
        yield from ((name, parts) for parts in sorted(template.paths))


def borrowed_by(config: object, world: World) -> Iterator[tuple[str, list[object]]]:
    """What each reference of a config brings in, with its field."""
    for name, reference in find(config, Reference):
        if entry := world.catalog.get(reference.kind, {}).get(reference):
            yield name, reference.borrowed(entry)


def compile_document(source: Json, workflow_id: int = 0) -> tuple[Program | None, list[Problem]]:
    """Reads as much as it can. The program is fit to run only if there are no problems."""
    try:
        document = Document.model_validate(source)
    except ValidationError as error:
        faults = faults_of(error.errors()[:MAX_PROBLEMS])
        return None, [_outline_problem(source, f.path, f.message) for f in faults]
    if sum(len(step.actions) for step in document.steps) > MAX_ACTIONS:
        message = f"A workflow has at most {MAX_ACTIONS:,} actions."
        return None, [Problem(path="steps", message=message)]

    problems: list[Problem] = []
    program = Program(document, _read_trigger(document, problems), workflow_id=workflow_id)
    for step in document.steps:
        if step.id in program.starts:
            message = f"Two steps have the id '{step.id}'."
            problems.append(Problem(path=f"steps.{step.id}.id", message=message, step=step.id))
        program.starts.setdefault(step.id, len(program.nodes))
        program.nodes += _read_step(step, problems)
    return program, problems[:MAX_PROBLEMS]


def _read_trigger(document: Document, problems: list[Problem]) -> Trigger:
    name = document.trigger.type
    if name not in TRIGGERS:
        message = f"There is no trigger '{name}'.{did_you_mean(name, TRIGGERS)}"
        problems.append(trigger_problem("type", message))
        return Trigger()
    try:
        return TRIGGERS[name].model_validate(document.trigger.model_extra)
    except ValidationError as error:
        problems += [trigger_problem(f.path, f.message) for f in faults_of(error.errors())]
        return Trigger()


def _read_step(step: Step, problems: list[Problem]) -> Iterator[Node]:
    if not step.actions:
        yield Node(step.id, 0, Nothing(), "pause", is_last=True)
    for position, entry in enumerate(step.actions):
        is_last = position == len(step.actions) - 1
        if action := _read_action(step.id, position, entry, problems):
            yield Node(step.id, position, action, entry.on_error or action.on_error, is_last)
        else:
            yield Node(step.id, position, Nothing(), "pause", is_last, unreadable=entry)


def _read_action(
    step: str, position: int, entry: ActionEntry, problems: list[Problem]
) -> Action | None:
    name = entry.action_type
    if name not in ACTIONS:
        message = f"There is no action '{name}'.{did_you_mean(name, ACTIONS)}"
        problems.append(_action_problem(step, position, "action_type", message))
        return None
    try:
        return ACTIONS[name].model_validate(entry.config)
    except ValidationError as error:
        faults = faults_of(error.errors())
        problems += [_action_problem(step, position, f.path, f.message) for f in faults]
        return None


def trigger_problem(field: str, message: str, warning: bool = False) -> Problem:
    return Problem(
        path=f"trigger.{field}".rstrip("."),
        message=message,
        field=field or None,
        severity="warning" if warning else "error",
    )


def _action_problem(
    step: str, position: int, field: str, message: str, warning: bool = False
) -> Problem:
    inside = field if field == "action_type" else f"config.{field}".rstrip(".")
    return Problem(
        path=f"steps.{step}.actions.{position}.{inside}",
        message=message,
        step=step,
        action=position,
        field=field or None,
        severity="warning" if warning else "error",
    )


def _outline_problem(source: Json, path: str, message: str) -> Problem:
    """Names the step by its id where the document has one there."""
    match path.split("."):
        case ["steps", index, *rest] if isinstance(step := source["steps"][int(index)], dict):
            if isinstance(name := step.get("id"), str):
                action = int(rest[1]) if len(rest) > 1 and rest[0] == "actions" else None
                path = ".".join(["steps", name, *rest])
                return Problem(path=path, message=message, step=name, action=action)
    return Problem(path=path, message=message)
