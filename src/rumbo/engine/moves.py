"""Where a run would stand in another version of its workflow."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from difflib import SequenceMatcher
from functools import cached_property

import orjson

from rumbo.engine.messages import MessageAction, SendingAction
from rumbo.engine.model import Json, StepId, find
from rumbo.engine.program import Node, Program
from rumbo.engine.project import World
from rumbo.engine.run import ALREADY_SENT, WAITING, Run, Turn, Wait

# The namespaces of notices and tasks.
_TO_MEMBERS = ("comms", "task")


class Stays(Exception):
    """The run cannot be moved. The text says why."""


@dataclass
class Correspondence:
    """Which actions of two versions are the same. Steps go by id, or as `steps` maps them."""

    old: Program
    new: Program
    steps: Mapping[str, str]

    def step_for(self, step: str) -> str | None:
        return self.steps.get(step, step if step in self.new.starts else None)

    @cached_property
    def aligned(self) -> dict[int, int]:
        """Within a step and in order: equal actions first, then those of one type between them."""
        pairs: dict[int, int] = {}
        for step in self.old.starts:
            if target := self.step_for(step):
                pairs.update(_align(_nodes_of(self.old, step), _nodes_of(self.new, target)))
        return pairs

    @cached_property
    def _by_signature(self) -> dict[bytes, list[int]]:
        nodes: dict[bytes, list[int]] = {}
        for index, node in enumerate(self.new.nodes):
            nodes.setdefault(_signature(node), []).append(index)
        return nodes

    def copies_of(self, index: int) -> list[int]:
        return self._by_signature.get(_signature(self.old.nodes[index]), [])

    @cached_property
    def messages(self) -> dict[int, set[int]]:
        """For each action that tells someone something, the new nodes that would tell it again."""
        return {
            index: {
                *self.copies_of(index),
                *([self.aligned[index]] if index in self.aligned else []),
            }
            for index, node in enumerate(self.old.nodes)
            if _tells(node)
        }


@dataclass
class Destination:
    """What becomes of the runs at one node."""

    node: int
    keeps_waiting: bool
    """Whether it is the same action, or else the run begins that one."""
    is_edited: bool
    ahead: set[int]
    """The new nodes that it may reach, but for those that it would have repeated in any case."""


def find_destination(versions: Correspondence, index: int) -> Destination:
    old, new = versions.old, versions.new
    node = old.nodes[index]
    step = versions.step_for(node.step)
    if step is None:
        raise Stays("The new version has no step with this id.")
    same = versions.aligned.get(index)
    if same is None and node.step not in versions.steps:
        # The editor cuts a step in two when a branch is put into it.
        carried = [n for n in versions.copies_of(index) if new.nodes[n].step not in old.starts]
        same = carried[0] if len(carried) == 1 else None
    target = same
    if target is None:
        done = [
            versions.aligned[n]
            for n in range(index - node.position, index)
            if n in versions.aligned
        ]
        if done and new.nodes[done[-1]].is_last:
            raise Stays("Its action is gone, and nothing follows it in the step.")
        target = done[-1] + 1 if done else new.starts[step]
    repeated = {versions.aligned[n] for n in old.reachable_from(index) if n in versions.aligned}
    ahead = (new.reachable_from(target) | ({target} if same is None else set())) - repeated
    edited = _signature(node) != _signature(new.nodes[target])
    return Destination(target, same is not None, edited, ahead)


def move_run(
    versions: Correspondence,
    destination: Destination,
    run: Run,
    already_sent: set[int],
    waiting_since: World,
    context: Json,
    now: datetime,
) -> Run:
    """The run as it stands in the new version. `already_sent` are nodes of that version."""
    new = versions.new
    # What an earlier move spared it still lay ahead, and so is no repeat that the workflow meant.
    spared = {n for old in run.context.get(ALREADY_SENT, ()) for n in versions.messages[old]}
    passed_over = sorted(already_sent & destination.ahead | spared)
    if any(new.nodes[n].action.waits() or new.nodes[n].action.is_terminal for n in passed_over):
        raise Stays("It would be asked a question for the second time.")
    own = {name: value for name, value in run.context.items() if name != ALREADY_SENT}
    own |= {ALREADY_SENT: passed_over} if passed_over else {}
    moved = replace(run, node=destination.node, context=own)
    if run.status == "running":
        return moved
    # Such a wait has asked nobody for anything, so it can be timed anew or dropped.
    waits_for_time = (
        run.status == "waiting" and versions.old.nodes[run.node].action.ui_category == "time"
    )
    if not destination.keeps_waiting:
        if run.status in WAITING and not waits_for_time:
            raise Stays("It is waiting for an answer to an action that is gone.")
        return replace(moved, status="running", wake_at=now, memo=None, error=None)
    if waits_for_time and destination.is_edited:
        # The new wait counts from when the old one began.
        action = new.nodes[moved.node].action
        scratch = Turn(waiting_since, new.workflow_id, replace(moved), dict(context))
        scratch.namespace = action.namespace
        outcome = action.run(scratch)
        if not isinstance(outcome, Wait):
            return replace(moved, status="running", wake_at=now, memo=None)
        moved.wake_at = outcome.until and max(outcome.until, now)
    return moved


def _tells(node: Node) -> bool:
    """An outside read is none: it gives the run something, and may well be done again."""
    action = node.action
    if isinstance(action, MessageAction) or action.namespace in _TO_MEMBERS:
        return True
    return isinstance(action, SendingAction) and not action.namespace


def _nodes_of(program: Program, step: str) -> dict[int, Node]:
    return {index: node for index, node in enumerate(program.nodes) if node.step == step}


def _signature(node: Node) -> bytes:
    """Without its links: a question is the same question wherever its timeout leads."""
    config = node.action.model_dump(mode="json")
    for link, _ in find(node.action, StepId):
        *parents, name = link.split(".")
        holder = config
        for part in parents:
            holder = holder[int(part) if isinstance(holder, list) else part]
        holder[name] = None
    return orjson.dumps([node.action.action_type, config], option=orjson.OPT_SORT_KEYS)


def _align(old: dict[int, Node], new: dict[int, Node]) -> Iterator[tuple[int, int]]:
    were, are = list(old), list(new)
    signatures = [[_signature(node) for node in nodes.values()] for nodes in (old, new)]
    for kind, i, i_end, j, j_end in _opcodes(*signatures):
        if kind == "equal":
            yield from zip(were[i:i_end], are[j:j_end], strict=True)
            continue
        before = [old[index].action.action_type for index in were[i:i_end]]
        after = [new[index].action.action_type for index in are[j:j_end]]
        for inner, m, m_end, n, n_end in _opcodes(before, after):
            if inner == "equal":
                yield from zip(were[i + m : i + m_end], are[j + n : j + n_end], strict=True)


def _opcodes(
    before: Sequence[object], after: Sequence[object]
) -> Iterable[tuple[str, int, int, int, int]]:
    return SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
