"""The end of a task, and all that follows from it in the same transaction."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rumbo.audience.holdings import subscriber_erasing
from rumbo.db.runtime import UNAVAILABLE, Tx
from rumbo.engine.model import Json
from rumbo.engine.records import RecordChange
from rumbo.engine.run import Signal, Turn
from rumbo.errors import Conflict, Refusal
from rumbo.logs import log
from rumbo.notices.notices import lapse_notices
from rumbo.records.own_events import announce_events
from rumbo.runs.batch import runs_advanced
from rumbo.runs.entry import Entry, enter, trigger_context
from rumbo.runs.executions import create_execution, seal
from rumbo.runs.signals import send_signals
from rumbo.tasks.callbacks import queue_callbacks
from rumbo.tasks.tasks import (
    TASK_COLUMNS,
    Note,
    Task,
    add_to_log,
    as_tasks,
    load_records,
    store_tasks,
)
from rumbo.workflows.publishing import find_workflow, latest_version


async def close_tasks(tx: Tx, tasks: Sequence[Task]) -> None:
    """They are locked, and have their final status."""
    if not tasks:
        return
    for task in tasks:
        task.timer_at, task.closed_at = None, tx.now
    await store_tasks(tx, tasks)
    notes = [Note(t.id, t.status, t.decided_by or "system", t.comment, t.outcome) for t in tasks]
    await add_to_log(tx, notes)
    await lapse_notices(tx, [task.subject for task in tasks])
    signals = [
        (task.execution_id, task.run_id, Signal("task", task.awaited, task.result()))
        for task in tasks
        if task.execution_id and task.run_id
    ]
    await send_signals(tx, signals)
    await queue_callbacks(tx, tasks)
    await _start_named_workflows(tx, tasks)
    events = [
        (
            RecordChange("task", str(task.id), f"task.{task.status}", task.report()),
            task.subscriber_id,
        )
        for task in tasks
    ]
    await announce_events(tx, events)


async def cancel_tasks(
    tx: Tx, tasks: Sequence[Task], comment: str | None, by: str, by_name: str
) -> None:
    for task in tasks:
        task.status, task.outcome, task.comment = "cancelled", None, comment
        task.decided_by, task.decided_by_name = by, by_name
    await close_tasks(tx, tasks)


async def _start_named_workflows(tx: Tx, tasks: Sequence[Task]) -> None:
    """The decision stands even if its workflow cannot start."""
    by_workflow = defaultdict(list)
    for task in tasks:
        if task.status == "resolved" and task.on_resolve_workflow:
            by_workflow[task.on_resolve_workflow].append(task)
    for key, resolved in sorted(by_workflow.items()):
        await tx.execute("SAVEPOINT on_resolve")
        try:
            faults = await _start(tx, key, resolved)
        except UNAVAILABLE:
            raise
        except Exception as error:
            await tx.execute("ROLLBACK TO SAVEPOINT on_resolve")
            if not isinstance(error, Refusal):
                log.exception("on_resolve_workflow failed", workflow=key)
            cause = error.detail if isinstance(error, Refusal) else "It could not be started."
            faults = [cause] * len(resolved)
        await tx.execute("RELEASE SAVEPOINT on_resolve")
        notes = [
            Note(task.id, "workflow_failed" if fault else "workflow_started", detail=fault or key)
            for task, fault in zip(resolved, faults, strict=True)
        ]
        await add_to_log(tx, notes)


async def _start(tx: Tx, key: str, tasks: Sequence[Task]) -> list[str | None]:
    workflow = await find_workflow(tx, key)
    if not workflow["enabled"]:
        raise Conflict(f"The workflow '{key}' is switched off.")
    version = await latest_version(tx, workflow)
    records = await load_records(tx, tasks)
    entries = [
        Entry(task.subscriber_id, _context(tx, task, records), task.subject) for task in tasks
    ]
    execution_id = await create_execution(tx, version, "manual")
    await enter(tx, version, execution_id, entries)
    await seal(tx, execution_id)
    return [e.refusal and f"The workflow '{key}' refused the entry: {e.refusal}." for e in entries]


def _context(tx: Tx, task: Task, records: dict[int, Json]) -> Json:
    names = ("outcome", "comment", "object", "record_id", "correlation_id")
    data = {"task_id": str(task.id), **{name: getattr(task, name) for name in names}}
    trigger = trigger_context(tx, "task", data)
    trigger["actor"] = {"type": "member", "id": None, "name": task.decided_by}
    context = {"trigger": trigger}
    if task.object and task.record_id:
        fields = records[task.id]
        context = RecordChange(task.object, task.record_id, "task", fields).context(trigger)
    return context | {"task": task.result()}


@runs_advanced.listen
async def _cancel_with_their_runs(tx: Tx, turns: Sequence[Turn]) -> None:
    """A run that has left its `task.create` without an answer has been cancelled or moved."""
    if "tasks" not in tx.project.uses:
        return
    left = [
        run.id
        for turn in turns
        if (run := turn.run).context.get("task", {}).get("status") == "pending"
        and not (run.memo or {}).get("task")
    ]
    if left:
        rows = await tx.fetch(
            f"SELECT {TASK_COLUMNS} FROM tasks t WHERE run_id = ANY($1)"
            " AND status IN ('pending', 'applying') ORDER BY id FOR NO KEY UPDATE",
            left,
        )
        by = tx.actor.name
        await cancel_tasks(tx, as_tasks(rows), "Its run was cancelled.", by, by)


@subscriber_erasing.listen
async def _forget_tasks(tx: Tx, subscriber_id: int) -> None:
    """Whoever waits for a callback is told, before the tasks go with the person."""
    query = f"SELECT {TASK_COLUMNS} FROM tasks t WHERE subscriber_id = $1 ORDER BY id FOR UPDATE"
    tasks = as_tasks(await tx.fetch(query, subscriber_id))
    unanswered = [replace(task, subscriber_id=None) for task in tasks if not task.closed_at]
    await cancel_tasks(tx, unanswered, "Its subscriber was erased.", "system", "system")
    await tx.execute("DELETE FROM task_log WHERE task_id = ANY($1)", [task.id for task in tasks])
