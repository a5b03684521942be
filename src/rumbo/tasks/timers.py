"""What the clock does to tasks: apply decisions, escalate and expire."""

from rumbo.db.runtime import Runtime, Tx
from rumbo.tasks.asking import ask_again
from rumbo.tasks.closing import close_tasks
from rumbo.tasks.tasks import (
    SELECT_TASKS,
    Note,
    Task,
    add_to_log,
    as_tasks,
    compare_with_records,
    store_tasks,
)
from rumbo.work.lanes import Lane, lane_kind

_BATCH_SIZE = 500
_DUE = (
    "(SELECT min(timer_at) FROM tasks WHERE project_id = lane.project_id AND timer_at IS NOT NULL)"
)


@lane_kind("tasks", due=_DUE)
async def _work(runtime: Runtime, lane: Lane) -> bool:
    async with runtime.transaction(lane.project_id, by_index=True) as tx:
        rows = await tx.fetch(
            f"{SELECT_TASKS} AND timer_at <= $1 ORDER BY timer_at LIMIT $2"
            " FOR NO KEY UPDATE SKIP LOCKED",
            *(tx.now, _BATCH_SIZE),
        )
        await _move_on(tx, as_tasks(rows))
        if len(rows) == _BATCH_SIZE:
            tx.to_wake.add(lane.id)
    return bool(rows)


async def _move_on(tx: Tx, tasks: list[Task]) -> None:
    seen = {task.id: task.record_changes for task in tasks}
    await compare_with_records(tx, tasks)
    closed, asked_again, notes = [], [], []
    for task in tasks:
        if task.status == "applying" and task.record_changes != seen[task.id]:
            # Whoever approved an order of 1,800 has not approved one of 50,000.
            task.reopen()
            notes.append(Note(task.id, "reopened"))
            asked_again.append(task)
        elif task.status == "pending" and task.escalates:
            task.assigned_role = task.escalate_to_role
            task.assigned_member = task.escalate_to_member
            task.escalated_at, task.timer_at = tx.now, None
            notes.append(Note(task.id, "escalated", detail=task.assignee))
            asked_again.append(task)
        else:
            task.status = "resolved" if task.status == "applying" else "expired"
            closed.append(task)
    await store_tasks(tx, asked_again)
    await add_to_log(tx, notes)
    await ask_again(tx, asked_again)
    await close_tasks(tx, closed)
