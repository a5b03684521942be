"""A stored task, and its log."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import NamedTuple

from rumbo.db.runtime import Row, Tx, by_key
from rumbo.engine.calendar import rfc3339
from rumbo.engine.model import Json
from rumbo.engine.tasks import Quote, changes_since, deadline
from rumbo.records.records import load_fields


@dataclass(slots=True)
class Task:
    id: int
    title: str
    description: str | None
    object: str | None
    record_id: str | None
    quotes: list[Quote] | None
    record_changes: Json | None
    subscriber_id: int | None
    assigned_role: str | None
    assigned_member: str | None
    priority: int
    options: list[Json]
    require_comment: bool
    notify: list[str] | None
    due_at: datetime | None
    escalate_after_minutes: float | None
    escalate_to_role: str | None
    escalate_to_member: str | None
    escalated_at: datetime | None
    on_resolve_workflow: str | None
    callback_connector: str | None
    callback_url: str | None
    sealed_callback: bytes | None
    correlation_id: str | None
    source: str | None
    execution_id: int | None
    run_id: int | None
    awaited: int | None
    status: str
    outcome: str | None
    comment: str | None
    decided_by: str | None
    decided_by_name: str | None
    timer_at: datetime | None
    created_at: datetime
    closed_at: datetime | None

    @property
    def subject(self) -> str:
        """By which its notices are lapsed."""
        return f"task {self.id}"

    @property
    def deadline(self) -> datetime | None:
        """When it will escalate or expire."""
        return None if self.escalated_at else deadline(self.due_at, self.escalate_after_minutes)

    @property
    def escalates(self) -> bool:
        return bool(self.escalate_to_role or self.escalate_to_member)

    @property
    def assignee(self) -> str:
        names = (self.assigned_member, self.assigned_role)
        return " in ".join(filter(None, names)) or "anyone"

    def option(self, id: str | None) -> Json | None:
        return next((option for option in self.options if option["id"] == id), None)

    def needs_comment(self, option: Json) -> bool:
        return self.require_comment or bool(option["require_comment"])

    def reopen(self) -> None:
        """Forgets a decision that has not been applied."""
        self.status, self.timer_at = "pending", self.deadline
        self.outcome = self.comment = self.decided_by = self.decided_by_name = None

    def result(self) -> Json:
        """The `task` of a run's context."""
        names = ("status", "outcome", "comment", "decided_by")
        return {"id": str(self.id), **{name: getattr(self, name) for name in names}}

    def report(self) -> Json:
        """The `data` of its callback."""
        return {
            "taskId": str(self.id),
            "title": self.title,
            "status": self.status,
            "outcome": self.outcome,
            "comment": self.comment,
            "correlationId": self.correlation_id,
            "objectName": self.object,
            "recordId": self.record_id,
            "resolvedBy": self.decided_by,
            "resolvedDate": self.closed_at and rfc3339(self.closed_at),
            "sourceProcess": self.source,
        }


TASK_FIELDS = [field.name for field in fields(Task)]
TASK_COLUMNS = ", ".join(f"t.{name}" for name in TASK_FIELDS)
SELECT_TASKS = f"SELECT {TASK_COLUMNS} FROM tasks t WHERE t.project_id = current_project()"


def as_tasks(rows: Iterable[Row]) -> list[Task]:
    return [Task(*row[: len(TASK_FIELDS)]) for row in rows]


async def find_task(tx: Tx, task_id: int, lock: bool = False) -> Task:
    query = f"{SELECT_TASKS} AND t.id = $1" + " FOR NO KEY UPDATE" * lock
    task = Task(*await tx.one("such task", query, task_id))
    if task.status == "pending":
        await compare_with_records(tx, [task])
    return task


async def load_records(tx: Tx, tasks: Iterable[Task]) -> dict[int, Json]:
    """The current fields of each task's record, by the task's id. One that is gone has none."""
    about = [(task.id, task.object, task.record_id) for task in tasks]
    records: dict[int, Json] = {}
    for object in {object for _, object, _ in about if object}:
        keys = {id: key for id, its_object, key in about if its_object == object and key}
        found = await load_fields(tx, object, set(keys.values()))
        records |= {id: found.get(key, {}) for id, key in keys.items()}
    return records


async def compare_with_records(tx: Tx, tasks: Iterable[Task]) -> None:
    """Sets `record_changes`. Compared on reading, it costs a save nothing and misses none."""
    quoting = [task for task in tasks if task.quotes]
    records = await load_records(tx, quoting)
    for task in quoting:
        task.record_changes = changes_since(task.quotes or (), records[task.id])


_CHANGING = {
    **dict.fromkeys(("status", "outcome", "comment", "decided_by", "decided_by_name"), "text"),
    **dict.fromkeys(("assigned_role", "assigned_member"), "text"),
    **dict.fromkeys(("escalated_at", "timer_at", "closed_at"), "timestamptz"),
    "record_changes": "json",
}
_STORE = f"""
UPDATE tasks t SET {", ".join(f"{name} = new.{name}" for name in _CHANGING)}
FROM unnest($1::bigint[], {", ".join(f"${n}::{t}[]" for n, t in enumerate(_CHANGING.values(), 2))})
  AS new (id, {", ".join(_CHANGING)})
WHERE {by_key("t", "new.id")}
"""


async def store_tasks(tx: Tx, tasks: Sequence[Task]) -> None:
    """They are locked."""
    await tx.write(_STORE, [(task.id, *(getattr(task, n) for n in _CHANGING)) for task in tasks])


class Note(NamedTuple):
    task_id: int
    action: str
    actor: str = "system"
    comment: str | None = None
    detail: str | None = None


async def add_to_log(tx: Tx, notes: Sequence[Note]) -> None:
    await tx.write(
        "INSERT INTO task_log (task_id, action, actor, comment, detail, at) SELECT *, $6"
        " FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[], $5::text[])",
        notes,
        tx.now,
    )
