"""The variables that a form offers at one point of a workflow."""

from rumbo.audience.vocabulary import ValueType, Vocabulary, segment_of_path
from rumbo.db.runtime import Tx
from rumbo.engine.action import ACTIONS
from rumbo.engine.paths import Path, dotted
from rumbo.engine.program import Program
from rumbo.engine.variables import may_be_missing, provided_at_start, provided_before
from rumbo.hooks import Hook
from rumbo.web.paging import Answer

_DECLARED: dict[str, ValueType] = {
    "string": "text",
    "integer": "number",
    "number": "number",
    "boolean": "boolean",
    "array": "list",
    "list": "list",
    "object": "object",
}
_BUILT_IN: dict[str, ValueType] = {
    "subscriber.tags": "list",
    "subscriber.segments": "list",
    "subscriber.attributes": "object",
    "subscriber.events": "object",
    "trigger.actor": "object",
    "trigger.data": "object",
    "trigger.scheduled_for": "date",
    "workflow.step_visits": "object",
    "record": "object",
    "previous": "object",
    "item": "object",
}

Below = dict[str, dict[str, ValueType]]
"""By path, the types of the fields that lie below it."""

fields_seen: Hook[[Tx, Program], Below] = Hook()


class Variable(Answer):
    path: str
    type: ValueType
    """An `object` has further fields below it, which need not all be listed."""
    optional: bool
    """Whether printing it needs a `default`."""


def variables_at(
    program: Program, step: str | None, action: int, vocabulary: Vocabulary, seen: list[Below]
) -> list[Variable]:
    """Before that action, or at the start if no run can get there."""
    index = program.starts[step] + action if step in program.starts else -1
    provided = provided_before(program).get(index) or provided_at_start(program)
    declared = {
        path: _DECLARED.get(kind, "unknown")
        for action_class in ACTIONS.values()
        for path, kind in action_class.output_schema.items()
    }
    below = _seen_below(program, vocabulary)
    for more in seen:
        below |= more
    types: dict[str, ValueType] = {}
    for path in sorted(map(dotted, provided)):
        plain: ValueType = "text" if path.startswith(("subscriber.", "workflow.")) else "unknown"
        types[path] = _BUILT_IN.get(path) or declared.get(path, plain)
        types |= {path + ending: kind for ending, kind in below.get(path, {}).items() if ending}
    return [
        Variable(path=path, type=kind, optional=may_be_missing(Path(path).parts, provided))
        for path, kind in types.items()
    ]


def _seen_below(program: Program, vocabulary: Vocabulary) -> Below:
    """What the project's data and the workflow itself say of the parts with no fixed shape."""
    attributes = dict(vocabulary.attributes)
    awaited: dict[str, ValueType] = {}
    for node in program.nodes:
        for name in getattr(node.action, "attributes", ()):
            attributes.setdefault(segment_of_path(name), "unknown")
        awaited |= vocabulary.events.get(getattr(node.action, "event", ""), {})
    return {
        "subscriber.attributes": attributes,
        "subscriber.events": {segment_of_path(name): "date" for name in vocabulary.events},
        "trigger.actor": {".name": "text"},
        "trigger.data": vocabulary.events.get(getattr(program.trigger, "event", ""), {}),
        "event.data": awaited,
        "workflow.step_visits": {segment_of_path(step): "number" for step in program.starts},
    }
