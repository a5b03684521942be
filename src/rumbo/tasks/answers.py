"""A task as the API shows it."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal

from rumbo.db.runtime import Tx
from rumbo.engine.action import Issue
from rumbo.errors import Fault
from rumbo.tasks.deciding import Decider, can_be_undone
from rumbo.tasks.tasks import TASK_FIELDS, Task
from rumbo.web.paging import Answer, Id

Status = Literal["pending", "applying", "resolved", "cancelled", "expired"]


class TaskOption(Answer):
    id: str
    label: str
    require_comment: bool


class ChangedValue(Answer):
    before: Any
    after: Any


class TaskSummary(Answer):
    id: Id
    status: Status
    title: str
    description: str | None
    object: str | None
    record_id: str | None
    record_changes: dict[str, ChangedValue] | None
    """The fields that the question prints and that have changed; once decided, as of then."""
    assigned_role: str | None
    assigned_member: str | None
    priority: int
    options: list[TaskOption]
    require_comment: bool
    due_at: datetime | None
    overdue: bool
    escalate_after_minutes: float | None
    escalate_to_role: str | None
    escalate_to_member: str | None
    escalated_at: datetime | None
    on_resolve_workflow: str | None
    callback_connector: str | None
    callback_url: str | None
    """Without its query, which may be a secret."""
    correlation_id: str | None
    source: str | None
    run_id: Id | None
    outcome: str | None
    comment: str | None
    decided_by: str | None
    """A member's email, or the name of a key."""
    decided_by_name: str | None
    apply_at: datetime | None
    undo_seconds: float | None
    """What is left of the minute to undo."""
    can_decide: bool
    """Whether the caller can resolve, reassign and cancel it now."""
    can_undo: bool
    created_at: datetime
    closed_at: datetime | None


class LogEntry(Answer):
    action: str
    actor: str
    comment: str | None
    detail: str | None
    at: datetime


class TaskDetail(TaskSummary):
    log: list[LogEntry]
    warnings: list[Fault]


def summarize(tx: Tx, task: Task, decider: Decider) -> dict[str, object]:
    apply_at = task.timer_at if task.status == "applying" else None
    return {name: getattr(task, name) for name in TASK_FIELDS} | {
        "overdue": bool(task.status == "pending" and task.due_at and task.due_at < tx.now),
        "apply_at": apply_at,
        "undo_seconds": apply_at and max((apply_at - tx.now).total_seconds(), 0),
        "can_decide": task.status == "pending" and decider.may_decide(task),
        "can_undo": can_be_undone(tx, task) and decider.may_undo(task),
    }


async def describe(
    tx: Tx, task: Task, decider: Decider, issues: Iterable[Issue] = ()
) -> TaskDetail:
    log = await tx.fetch("SELECT * FROM task_log WHERE task_id = $1 ORDER BY id", task.id)
    warnings = [Fault(path=issue.field, message=issue.message) for issue in issues]
    return TaskDetail.model_validate(
        summarize(tx, task, decider) | {"log": [dict(row) for row in log], "warnings": warnings}
    )
