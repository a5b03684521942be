from typing import Annotated, Literal

from fastapi import Query, Request

from rumbo.audience.routes import subscriber_filter
from rumbo.db.runtime import Tx
from rumbo.engine.model import Name
from rumbo.tasks.answers import Status, TaskDetail, TaskSummary, describe, summarize
from rumbo.tasks.deciding import Decider
from rumbo.tasks.people import decider_for
from rumbo.tasks.tables import HANDED_OVER
from rumbo.tasks.tasks import SELECT_TASKS, TASK_COLUMNS, as_tasks, compare_with_records, find_task
from rumbo.web.access import caller_of, requires
from rumbo.web.paging import Answer, Id, Page, Paging
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router

router = api_router("Tasks")

Reading = Annotated[Tx, requires(permission("tasks:read", "See their own tasks", "member"))]
_READ_ALL = permission("tasks:read_all", "See everyone's tasks", "viewer", "console")

View = Literal["mine", "roles", "anyone", "open", "resolved"]
AsMember = Annotated[Name | None, Query(description="For a key: the email of whom it acts as.")]
_MOST_COUNTED = 1_000
_OPEN_VIEWS: tuple[View, ...] = ("mine", "roles", "anyone", "open")
# Each subquery stands alone, so that it runs once and not for every task.
_EMAIL, _ROLES = (f"(SELECT {name} FROM members WHERE id = {{0}})" for name in ("email", "roles"))
_CONCERNS_MEMBER = f"""(
    {_EMAIL} IN (t.assigned_member, t.decided_by)
    OR t.assigned_member IS NULL AND coalesce(t.assigned_role = ANY({_ROLES}::text[]), true)
    OR t.id IN (SELECT task_id FROM task_log WHERE {HANDED_OVER} AND actor = {_EMAIL})
)"""


class TaskCounts(Answer):
    """Of pending tasks. Each stops at 1,000."""

    mine: int
    roles: int
    anyone: int
    open: int


def _confined_to(request: Request, decider: Decider) -> int | None:
    """The id of a member who sees only the tasks that concern them."""
    caller = caller_of(request)
    if caller.actor.type != "member" or _READ_ALL.name in caller.permissions:
        return None
    assert decider.member is not None
    return decider.member.id


def _in_view(view: View | None, decider: Decider) -> dict[str, object]:
    member = decider.member
    if view == "mine":
        return {"t.closed_at IS NULL AND t.assigned_member = {0}": member.email if member else ""}
    if view == "roles":
        condition = (
            "t.closed_at IS NULL AND t.assigned_role = ANY({0}) AND t.assigned_member IS NULL"
        )
        return {condition: member.roles if member else []}
    if view == "anyone":
        unassigned = "t.assigned_role IS NULL AND t.assigned_member IS NULL"
        return {f"t.closed_at IS NULL AND {unassigned} AND {{0}}": True}
    if view:
        return {f"t.closed_at IS {'NULL' if view == 'open' else 'NOT NULL'} AND {{0}}": True}
    return {}


@router.get("/tasks")
async def list_tasks(
    tx: Reading,
    request: Request,
    paging: Paging,
    view: View | None = None,
    status: Status | None = None,
    object: str | None = None,
    record_id: str | None = None,
    subscriber: str | None = None,
    run: Id | None = None,
    correlation_id: str | None = None,
    member: AsMember = None,
) -> Page[TaskSummary]:
    """Newest first; in the views of open tasks, by priority before that.

    The view `resolved` has every closed task, the cancelled and the expired too.
    """
    decider = await decider_for(tx, member)
    is_open = status in ("pending", "applying")
    filters = _in_view(view, decider) | {
        "t.status = {0}" + " AND t.closed_at IS NULL" * is_open: status,
        _CONCERNS_MEMBER: _confined_to(request, decider),
        "t.object = {0}": object,
        "t.record_id = {0}": record_id,
        "t.subscriber_id = {0}": await subscriber_filter(tx, subscriber),
        "t.run_id = {0}": run,
        "t.correlation_id = {0}": correlation_id,
    }
    order = "rank" if is_open or view in _OPEN_VIEWS else "id"
    select = f"SELECT {TASK_COLUMNS}, t.rank FROM tasks t"
    rows, cursor = await paging.fetch(tx, select, filters, "t", order=order)
    tasks = as_tasks(rows)
    await compare_with_records(tx, [task for task in tasks if task.status == "pending"])
    items = [TaskSummary.model_validate(summarize(tx, task, decider)) for task in tasks]
    return Page(items=items, next=cursor)


@router.get("/task-counts")
async def count_tasks(tx: Reading, request: Request, member: AsMember = None) -> TaskCounts:
    decider = await decider_for(tx, member)
    counts = {}
    for view in _OPEN_VIEWS:
        [(condition, value)] = _in_view(view, decider).items()
        if view == "open" and (member_id := _confined_to(request, decider)):
            condition, value = f"t.closed_at IS NULL AND {_CONCERNS_MEMBER}", member_id
        counts[view] = await tx.fetchval(
            "SELECT count(*) FROM (SELECT FROM tasks t WHERE project_id = current_project()"
            f" AND status = 'pending' AND {condition.format('$1')} LIMIT {_MOST_COUNTED}) counted",
            value,
        )
    return TaskCounts(**counts)


@router.get("/tasks/{id}")
async def get_task(tx: Reading, request: Request, id: Id, member: AsMember = None) -> TaskDetail:
    decider = await decider_for(tx, member)
    if member_id := _confined_to(request, decider):
        query = f"{SELECT_TASKS} AND t.id = $1 AND {_CONCERNS_MEMBER.format('$2')}"
        await tx.one("such task", query, id, member_id)
    return await describe(tx, await find_task(tx, id), decider)
