"""What people do to a task. The console, the API, email links and WhatsApp all come here."""

from dataclasses import dataclass

from rumbo.db.runtime import Tx
from rumbo.engine.members import Member
from rumbo.engine.tasks import UNDO_WINDOW, Assignee, is_assignee
from rumbo.errors import Conflict, Forbidden, Invalid
from rumbo.tasks.asking import ask_again
from rumbo.tasks.closing import cancel_tasks
from rumbo.tasks.tasks import Note, Task, add_to_log, compare_with_records, find_task, store_tasks


@dataclass(frozen=True, slots=True)
class Decider:
    handle: str
    """A member's email, or the name of a key."""
    name: str
    member: Member | None = None
    """As read in this transaction. A key has none, and acts as an administrator."""

    @classmethod
    def of(cls, member: Member) -> "Decider":
        return cls(member.email, member.name, member)

    @property
    def is_admin(self) -> bool:
        return self.member is None or (self.member.active and self.member.is_admin)

    def may_decide(self, task: Task) -> bool:
        if self.member is None or self.is_admin:
            return True
        return is_assignee(self.member, task.assigned_role, task.assigned_member)

    def may_undo(self, task: Task) -> bool:
        return self.is_admin or (
            self.member is not None and self.member.active and task.decided_by == self.handle
        )


def can_be_undone(tx: Tx, task: Task) -> bool:
    return task.status == "applying" and task.timer_at is not None and tx.now < task.timer_at


async def lock_pending(tx: Tx, task_id: int, decider: Decider) -> Task:
    """Of two who come at once, the second waits here and then finds the task taken."""
    task = await find_task(tx, task_id, lock=True)
    if not decider.may_decide(task):
        raise Forbidden(f"This task is for {task.assignee}, or an administrator.")
    if task.status in ("applying", "resolved"):
        raise Conflict(f"{task.decided_by_name} has already decided this task.")
    if task.status != "pending":
        raise Conflict(f"This task is {task.status}.")
    if task.deadline and task.deadline <= tx.now and not task.escalates:
        raise Conflict("This task is expired.")
    return task


async def decide(tx: Tx, task_id: int, decider: Decider, outcome: str, comment: str | None) -> Task:
    """Nothing follows from it, and nothing is logged, until the minute to undo has passed."""
    task = await lock_pending(tx, task_id, decider)
    if (option := task.option(outcome)) is None:
        ids = ", ".join(option["id"] for option in task.options)
        raise Invalid.at("outcome", f"There is no option '{outcome}'. Choose one of: {ids}.")
    comment = (comment or "").strip() or None
    if comment is None and task.needs_comment(option):
        raise Invalid.at("comment", f"'{option['label']}' needs a comment.")
    task.status, task.outcome, task.comment = "applying", outcome, comment
    task.decided_by, task.decided_by_name = decider.handle, decider.name
    task.timer_at = tx.now + UNDO_WINDOW
    await store_tasks(tx, [task])
    return task


async def undo(tx: Tx, task_id: int, decider: Decider) -> Task:
    task = await find_task(tx, task_id, lock=True)
    if not can_be_undone(tx, task):
        raise Conflict("There is no decision to undo: one can be undone only in its first minute.")
    if not decider.may_undo(task):
        raise Forbidden("Only whoever decided, or an administrator, can undo a decision.")
    task.reopen()
    await compare_with_records(tx, [task])
    await store_tasks(tx, [task])
    return task


async def cancel(tx: Tx, task_id: int, decider: Decider, comment: str | None) -> Task:
    task = await lock_pending(tx, task_id, decider)
    await cancel_tasks(tx, [task], comment, decider.handle, decider.name)
    return task


async def reassign(
    tx: Tx, task_id: int, decider: Decider, to: Assignee, comment: str | None
) -> Task:
    task = await lock_pending(tx, task_id, decider)
    task.assigned_role, task.assigned_member = to.assigned_role, to.assigned_member
    await store_tasks(tx, [task])
    await add_to_log(tx, [Note(task.id, "reassigned", decider.handle, comment, task.assignee)])
    await ask_again(tx, [task])
    return task
