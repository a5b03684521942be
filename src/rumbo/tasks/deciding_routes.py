from typing import Annotated

from pydantic import Field

from rumbo.db.runtime import Tx
from rumbo.engine.model import Model, Name, example
from rumbo.engine.tasks import (
    MAX_COMMENT,
    Assignee,
    assignee_warnings,
)
from rumbo.errors import Invalid
from rumbo.tasks import deciding
from rumbo.tasks.answers import TaskDetail, describe
from rumbo.tasks.people import check_people, decider_for
from rumbo.web.access import requires
from rumbo.web.paging import Id
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router

router = api_router("Tasks")

Deciding = Annotated[
    # Tasks have their own log, in which an undone decision leaves no trace.
    Tx, requires(permission("tasks:decide", "Decide their own tasks", "member", audited=False))
]

Comment = Annotated[str, Field(max_length=MAX_COMMENT)]


class Acting(Model):
    model_config = example({"member": "ana@example.com"})

    member: Name | None = None
    """For a key: the email of the member whom it acts as. Without one, it is an administrator."""


class Cancellation(Acting):
    model_config = example({"comment": "Ordered twice."})

    comment: Comment | None = None


class Resolution(Cancellation):
    model_config = example({"outcome": "reject", "comment": "Not this quarter."})

    outcome: Name


class Reassignment(Cancellation, Assignee):
    model_config = example({"assigned_role": "finance", "comment": "Over my limit."})


@router.post("/tasks/{id}/resolve")
async def resolve_task(tx: Deciding, id: Id, body: Resolution) -> TaskDetail:
    """The task is `applying` for 60 seconds, and can be undone until it is `resolved`."""
    decider = await decider_for(tx, body.member)
    task = await deciding.decide(tx, id, decider, body.outcome, body.comment)
    return await describe(tx, task, decider)


@router.post("/tasks/{id}/undo")
async def undo_task(tx: Deciding, id: Id, body: Acting | None = None) -> TaskDetail:
    """Back to `pending`, with no trace of the decision."""
    decider = await decider_for(tx, body.member if body else None)
    return await describe(tx, await deciding.undo(tx, id, decider), decider)


@router.post("/tasks/{id}/cancel")
async def cancel_task(tx: Deciding, id: Id, body: Cancellation | None = None) -> TaskDetail:
    body = body or Cancellation()
    decider = await decider_for(tx, body.member)
    return await describe(tx, await deciding.cancel(tx, id, decider, body.comment), decider)


@router.post("/tasks/{id}/reassign")
async def reassign_task(tx: Deciding, id: Id, body: Reassignment) -> TaskDetail:
    """Replaces both the role and the member. Set both to null to open the task to anyone."""
    if not body.model_fields_set & {"assigned_role", "assigned_member"}:
        raise Invalid.at("assigned_role", "Give assigned_role, assigned_member or both.")
    decider = await decider_for(tx, body.member)
    catalog = await check_people(tx, body)
    task = await deciding.reassign(tx, id, decider, body, body.comment)
    warnings = assignee_warnings("assigned", body.assigned_role, body.assigned_member, catalog)
    return await describe(tx, task, decider, warnings)
