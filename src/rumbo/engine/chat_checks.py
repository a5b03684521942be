"""What publishing looks for in a conversation as a whole."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

from rumbo.engine.action import Action
from rumbo.engine.calendar import Period
from rumbo.engine.chat import WINDOW, ChatAction
from rumbo.engine.checks import workflow_check
from rumbo.engine.document import Problem
from rumbo.engine.messages import MessageAction
from rumbo.engine.program import Program
from rumbo.engine.project import World
from rumbo.engine.replies import Patience

# A node whose figure still grows after this many rounds is in a loop, which will close the window.
_ROUNDS = 100


def _begins_with_a_message(program: Program) -> bool:
    return program.trigger.trigger_type == "message.inbound"


@workflow_check
def _connectors(program: Program, world: World) -> Iterator[Problem]:
    if _begins_with_a_message(program):
        return
    for node in program.nodes:
        if isinstance(node.action, ChatAction) and not node.action.connector:
            for issue in node.action.check_connector(world):
                yield node.problem(issue.field, issue.message, issue.severity == "warning")


@workflow_check
def _double_waits(program: Program, _world: World) -> Iterator[Problem]:
    answered = False
    for node in program.nodes:
        action = node.action
        answered = answered and node.position > 0
        if isinstance(action, MessageAction):
            answered = isinstance(action, ChatAction) and action.waits()
        elif isinstance(action, Patience) and answered:
            message = (
                "This wait is redundant: the message before it already waits for the reply. "
                "Remove this action, or switch off await_reply in that message's response_policy."
            )
            yield node.problem("action_type", message)


@workflow_check
def _closed_window(program: Program, _world: World) -> Iterator[Problem]:
    if not any(isinstance(node.action, ChatAction) for node in program.nodes):
        return
    for index, silence in sorted(_longest_silences(program).items()):
        node = program.nodes[index]
        if silence >= WINDOW and isinstance(node.action, ChatAction) and node.action.is_free_text:
            message = (
                "A run can get here when WhatsApp's 24-hour window is closed, and then only a "
                "template gets through. Use comms.send_template, or wait less."
            )
            yield node.problem("action_type", message, warning=True)


def _longest_silences(program: Program) -> dict[int, timedelta]:
    """For each node, the longest that the contact may not have written, up to the window."""
    longest = {0: timedelta() if _begins_with_a_message(program) else WINDOW}
    rounds: Counter[int] = Counter()
    pending = [0]
    while pending:
        index = pending.pop()
        for successor, silence in _silences_after(program, index, longest[index]):
            if successor not in longest or min(silence, WINDOW) > longest[successor]:
                rounds[successor] += 1
                longest[successor] = min(silence, WINDOW) if rounds[successor] < _ROUNDS else WINDOW
                pending.append(successor)
    return longest


def _silences_after(
    program: Program, index: int, silence: timedelta
) -> Iterator[tuple[int, timedelta]]:
    node = program.nodes[index]
    patience = node.action.patience if isinstance(node.action, ChatAction) else node.action
    if not isinstance(patience, Patience):
        later = silence + _longest_wait(node.action)
        yield from ((successor, later) for successor in program.successors(index))
        return
    if not node.is_last:
        yield index + 1, timedelta()
    if patience.on_timeout_step in program.starts:
        yield program.starts[patience.on_timeout_step], silence + patience.timeout


def _longest_wait(action: Action) -> timedelta:
    if isinstance(action, Period):
        return action.length
    return WINDOW if action.waits() else timedelta()
