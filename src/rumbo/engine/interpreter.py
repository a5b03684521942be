"""Takes a run as far as it can go. Workers, previews and rehearsals all call `advance`."""

from collections.abc import Sequence

from rumbo.engine.entry import RESTARTED
from rumbo.engine.filters import Evidence
from rumbo.engine.model import Json
from rumbo.engine.program import Node, Program
from rumbo.engine.project import World
from rumbo.engine.run import (
    ALREADY_SENT,
    ENDED,
    TIMER,
    WAITING,
    ActionFailed,
    End,
    Goto,
    Ignore,
    Outcome,
    Run,
    Signal,
    Turn,
    Wait,
)
from rumbo.engine.templates import RenderError

_Result = Outcome | Ignore | ActionFailed
# News for the run as a whole, wherever it is: an event, an entry for its digest, changed data.
_NEWS = ("event", "entry", "changed")
MAX_KEPT_EVENTS = 100


def advance(
    program: Program,
    run: Run,
    subscriber: Json | None,
    world: World,
    signals: Sequence[Signal] = (),
    shared: Json | None = None,
) -> Turn:
    """The run's next state and its effects. None of the arguments is changed.

    `shared` is the part of the context that all runs of an execution have in common.
    """
    turn = _open_turn(program, run, subscriber, world, shared)
    run = turn.run
    for signal in signals:
        if signal.kind == "cancel" and run.status not in ENDED:
            turn.interrupted = signal == RESTARTED and run.status in WAITING
            _proceed(program, turn, End("cancelled", signal.data.get("reason")))
        elif signal.kind in _NEWS:
            _take_news(program, turn, signal)
    if run.status == "running":
        _proceed(program, turn, _begin(program, turn, run.node))
    for signal in signals:
        if signal.kind != "cancel" and signal.kind not in _NEWS:
            _hear(program, turn, signal)
    # After the signals, so that an answer which came before the timeout wins.
    if run.status in WAITING and run.wake_at is not None and run.wake_at <= world.now:
        _hear(program, turn, TIMER)
    return turn


def workflow_context(
    program: Program, execution_id: int, step: str, visits: dict[str, int]
) -> Json:
    return {
        "workflow_id": program.workflow_id,
        "workflow_name": program.document.name,
        "execution_id": str(execution_id),
        "current_step_id": step,
        "step_visits": visits,
        "source": "workflow",
    }


def _open_turn(
    program: Program, run: Run, subscriber: Json | None, world: World, shared: Json | None
) -> Turn:
    visits = dict(run.visits)
    context = {**(shared or {}), **run.context}
    step = program.nodes[run.node].step
    context["workflow"] = workflow_context(program, run.execution_id, step, visits)
    if subscriber is not None:
        context["subscriber"] = subscriber
    copy = Run(
        *(run.id, run.execution_id, run.subscriber_id, run.status, run.node, run.sequence),
        *(run.wake_at, run.context, visits, run.memo, run.error),
    )
    return Turn(world, program.workflow_id, copy, context)


def _hear(program: Program, turn: Turn, signal: Signal) -> None:
    run = turn.run
    node = program.nodes[run.node]
    result: _Result = Ignore()
    if run.status == "paused_error" and signal.kind in ("retry", "skip"):
        run.error = None
        if run.visits.get(node.step, 0) > program.document.max_visits:
            run.visits.update(dict.fromkeys(run.visits, 1))
        turn.trail.append((run.node, "retried" if signal.kind == "retry" else "skipped", None))
        result = _retry(program, turn) if signal.kind == "retry" else None
    elif run.status in WAITING and signal.sequence in (None, run.sequence):
        result = _perform(node, turn, signal)
    if isinstance(result, Ignore):
        turn.unheard.append(signal)
    else:
        _proceed(program, turn, result)


def _take_news(program: Program, turn: Turn, signal: Signal) -> None:
    run, kind, data = turn.run, signal.kind, signal.data
    if run.status in ENDED or (kind == "entry" and run.node not in program.collecting):
        turn.unheard.append(signal)
        return
    if end := (kind == "event" and _exit_on(program, turn, data)) or _exit(program, turn):
        turn.interrupted = run.status in WAITING
        _proceed(program, turn, end)
        return
    if kind == "entry":
        turn.keep(kind, [*turn.kept(kind), data])
    elif kind == "event" and data["name"] in program.awaited_events:
        alike = [event for event in turn.kept(kind) if event["name"] == data["name"]]
        others = [event for event in turn.kept(kind) if event["name"] != data["name"]]
        turn.keep(kind, [*others, *[*alike, data][-MAX_KEPT_EVENTS:]])
    else:
        return
    turn.trail.append((run.node, "heard", data.get("name")))
    if run.status in WAITING:
        result = _perform(program.nodes[run.node], turn, signal)
        if not isinstance(result, Ignore):
            _proceed(program, turn, result)


def _exit_on(program: Program, turn: Turn, event: Json) -> End | None:
    exit, goal = program.document.exit, program.document.goal
    if goal and goal.exit and goal.is_met(event, turn.context, turn.world.now):
        return End("completed", "It reached the goal.")
    if exit and event["name"] in exit.events:
        return End("cancelled", f"The exit event '{event['name']}' happened.")
    return None


def _exit(program: Program, turn: Turn) -> End | None:
    holds = program.exit_conditions
    evidence: Evidence = []
    if holds and holds(turn.context, turn.world.now, evidence):
        turn.trail.append((turn.run.node, "exited", evidence))
        return End("cancelled", "The exit conditions hold.")
    return None


def _retry(program: Program, turn: Turn) -> _Result:
    if not turn.run.visits:
        return _begin(program, turn, turn.run.node)
    return _perform(program.nodes[turn.run.node], turn)


def _begin(program: Program, turn: Turn, index: int) -> _Result:
    run, node = turn.run, program.nodes[index]
    # A retry does not come through here, so it finds the memo of the try before.
    run.node, run.memo = index, None
    if program.exit_conditions and (end := _exit(program, turn)):
        return end
    turn.entered.append(index)
    if node.position == 0:
        visits = run.visits[node.step] = run.visits.get(node.step, 0) + 1
        turn.context["workflow"]["current_step_id"] = node.step
        if visits > program.document.max_visits:
            cause = f"The run has visited the step '{node.step}' {visits} times: a runaway loop?"
            return ActionFailed(cause, always_pause=True)
    if ALREADY_SENT in run.context and index in (sent := run.context[ALREADY_SENT]):
        run.context = {**run.context, ALREADY_SENT: [other for other in sent if other != index]}
        turn.note = {"status": "skipped", "reason": "It was sent before the run was moved."}
        return None
    return _perform(node, turn)


def _perform(node: Node, turn: Turn, signal: Signal | None = None) -> _Result:
    action = node.action
    turn.namespace = action.namespace
    try:
        if signal is not None:
            return action.resume(turn, signal)
        turn.run.sequence += 1
        return action.run(turn)
    except ActionFailed as failure:
        return failure
    except RenderError as error:
        return ActionFailed(str(error))
    except Exception as error:
        # A fault in one action must cost one run, not its batch.
        return ActionFailed(f"Unexpected {type(error).__name__}: {error}", always_pause=True)


def _proceed(program: Program, turn: Turn, result: _Result) -> None:
    """Act on the current action's result, and on those that follow, until the run rests."""
    run, trail = turn.run, turn.trail
    while True:
        index, note, turn.note = run.node, turn.note, None
        node = program.nodes[index]
        if type(result) is Goto:
            trail.append((index, "went_to", (result.step, note)))
            following = program.starts[result.step]
            if following == 0 and result.recheck_trigger and not _trigger_holds(program, turn):
                result = End("completed", "The trigger's conditions no longer hold.")
                continue
        elif type(result) is Wait:
            trail.append((index, "waiting", result.until))
            run.status, run.wake_at, run.memo = result.status, result.until, result.memo
            return
        elif type(result) is End:
            trail.append((index, result.status, result.reason))
            run.status, run.wake_at, run.memo, run.error = result.status, None, None, None
            return
        else:
            if isinstance(result, ActionFailed):
                trail.append((index, "failed", str(result)))
                # A branch that failed has nowhere to go on to.
                if node.on_error == "pause" or result.always_pause or node.action.is_terminal:
                    run.status, run.wake_at, run.error = "paused_error", None, str(result)
                    return
            else:
                trail.append((index, "done", note))
            if node.is_last:
                result = End("completed")
                continue
            following = index + 1
        result = _begin(program, turn, following)


def _trigger_holds(program: Program, turn: Turn) -> bool:
    return program.trigger.conditions.holds(turn.context, turn.world.now, [])
