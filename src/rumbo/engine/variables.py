"""Which paths of the context exist at each point of a workflow."""

from collections.abc import Iterable
from typing import Literal

from rumbo.engine.action import ACTIONS
from rumbo.engine.paths import Parts, dotted
from rumbo.engine.program import Node, Program
from rumbo.engine.subscriber import STORED_FIELDS
from rumbo.engine.trigger import ALWAYS_PROVIDED
from rumbo.errors import did_you_mean

SUBSCRIBER_FIELDS = (*STORED_FIELDS, "segments", "events")
WORKFLOW_FIELDS = (
    *("workflow_id", "workflow_name", "execution_id"),
    *("current_step_id", "step_visits", "source"),
)
_NEVER_MISSING = {("subscriber", name) for name in ("external_id", "tags", "segments")}


def provided_at_start(program: Program) -> set[Parts]:
    paths = {*ALWAYS_PROVIDED, *program.trigger.provides()}
    paths.update(f"workflow.{name}" for name in WORKFLOW_FIELDS)
    if "subscriber" in paths:
        paths.remove("subscriber")
        paths.update(f"subscriber.{name}" for name in SUBSCRIBER_FIELDS)
    return _parts(paths)


def provided_before(program: Program) -> dict[int, set[Parts]]:
    """For each node that a run can reach, what some way there provides."""
    provided = {0: provided_at_start(program)}
    successors = [list(program.successors(index)) for index in range(len(program.nodes))]
    pending = [0]
    while pending:
        index = pending.pop()
        after = provided[index] | _outputs(program.nodes[index])
        for successor in successors[index]:
            if successor not in provided or not after <= provided[successor]:
                provided[successor] = after | provided.get(successor, set())
                pending.append(successor)
    return provided


def _outputs(node: Node) -> set[Parts]:
    if node.unreadable and (kind := ACTIONS.get(node.unreadable.action_type)):
        return _parts([kind.namespace, "reply"])
    return _parts(node.action.outputs())


def _parts(paths: Iterable[str]) -> set[Parts]:
    return {tuple(path.split(".")) for path in paths}


def is_provided(path: Parts, provided: set[Parts]) -> bool:
    lies_inside = any(path[:length] in provided for length in range(1, len(path) + 1))
    return lies_inside or any(known[: len(path)] == path for known in provided)


def may_be_missing(path: Parts, provided: set[Parts]) -> bool:
    """Whether it is an optional field of the subscriber, or lies in data of no fixed shape."""
    if path[0] == "subscriber":
        return path not in _NEVER_MISSING
    return path[0] in ("trigger", "record", "previous", "item") and path not in provided


def explain_unknown(path: Parts, provided: set[Parts]) -> tuple[Literal["error", "warning"], str]:
    name = dotted(path)
    if path[0] == "trigger":
        return "warning", f"This trigger may not provide {name}."
    if path[0] == "subscriber" and not is_provided(("subscriber",), provided):
        return "error", f"This trigger starts runs about nobody, so there is no {name}."
    known = sorted(map(dotted, provided))
    hint = _full_path(path, known) or did_you_mean(name, known)
    if path[0] == "subscriber" and not did_you_mean(dotted(path[1:]), SUBSCRIBER_FIELDS):
        hint = f" Did you mean 'subscriber.attributes.{dotted(path[1:])}'?"
    return "error", f"Nothing before this point provides {name}.{hint}"


def _full_path(path: Parts, known: list[str]) -> str:
    """Suggests the namespace that a bare name lacks."""
    if len(path) > 1:
        return ""
    outputs = sorted(output for kind in ACTIONS.values() for output in kind.output_schema)
    for candidate in (*known, *outputs):
        if candidate.endswith(f".{path[0]}"):
            return f" Did you mean '{candidate}'?"
    likely = "record" if "record" in known else "trigger"
    return f" A variable starts with its namespace, as in '{likely}.{path[0]}'."
