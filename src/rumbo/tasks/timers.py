"""What the clock does to tasks: apply decisions, escalate and expire."""

from rumbo.db.runtime import Runtime
from rumbo.tasks.asking import ask_again
from rumbo.tasks.closing import close_tasks
from rumbo.tasks.tasks import SELECT_TASKS, Note, add_to_log, as_tasks, store_tasks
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
        closed, escalated = [], []
        for task in as_tasks(rows):
            if task.status == "pending" and task.escalates:
                task.assigned_role = task.escalate_to_role
                task.assigned_member = task.escalate_to_member
                task.escalated_at, task.timer_at = tx.now, None
                escalated.append(task)
            else:
                task.status = "resolved" if task.status == "applying" else "expired"
                closed.append(task)
        await store_tasks(tx, escalated)
        await add_to_log(tx, [Note(t.id, "escalated", detail=t.assignee) for t in escalated])
        await ask_again(tx, escalated)
        await close_tasks(tx, closed)
        if len(rows) == _BATCH_SIZE:
            tx.to_wake.add(lane.id)
    return bool(rows)
