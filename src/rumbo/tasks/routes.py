from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from fastapi import Query
from pydantic import Field, model_validator
from yarl import URL

from rumbo.audience.routes import subscriber_filter
from rumbo.audience.subscribers import find_subscribers
from rumbo.db.runtime import Tx
from rumbo.engine.action import Issue
from rumbo.engine.calendar import AwareInstant
from rumbo.engine.model import Key, Model, Name, example
from rumbo.engine.project import Catalog
from rumbo.engine.records import SUBSCRIBER
from rumbo.engine.tasks import (
    MAX_COMMENT,
    MAX_DESCRIPTION,
    MAX_TITLE,
    Assignee,
    OpenTask,
    Terms,
    assignee_warnings,
)
from rumbo.engine.templates import RenderError, Template
from rumbo.errors import Fault, Forbidden, Invalid, NotFound
from rumbo.members.members import acting_member, find_member, members_by_role
from rumbo.providers.guard import InternalAddress
from rumbo.providers.network import WebAddress
from rumbo.providers.webhook import SigningSecret
from rumbo.records.records import load_fields
from rumbo.tasks import deciding
from rumbo.tasks.deciding import Decider, can_be_undone
from rumbo.tasks.opening import open_tasks
from rumbo.tasks.tasks import TASK_COLUMNS, TASK_FIELDS, Task, as_tasks, find_task
from rumbo.web.access import requires
from rumbo.web.paging import Answer, Id, Page, Paging
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router
from rumbo.workflows.publishing import find_workflow

router = api_router("Tasks")

Reading = Annotated[Tx, requires(permission("tasks:read", "See tasks", "member"))]
Opening = Annotated[Tx, requires(permission("tasks:create", "Open tasks", "editor", routine=True))]
Deciding = Annotated[
    # Tasks have their own log, in which an undone decision leaves no trace.
    Tx, requires(permission("tasks:decide", "Decide their own tasks", "member", audited=False))
]

Status = Literal["pending", "applying", "resolved", "cancelled", "expired"]
View = Literal["mine", "roles", "anyone", "open", "resolved"]
Comment = Annotated[str, Field(max_length=MAX_COMMENT)]
AsMember = Annotated[Name | None, Query(description="For a key: the email of whom it acts as.")]
_MOST_COUNTED = 1_000
_OPEN_VIEWS: tuple[View, ...] = ("mine", "roles", "anyone", "open")


class NewTask(Terms):
    model_config = example(
        {
            "title": "Approve order {{ record.id }}",
            "object": "order",
            "record_id": "A-17",
            "assigned_role": "manager",
            "callback_url": "https://n8n.example.com/webhook-waiting/1234",
        }
    )

    title: str = Field(min_length=1, max_length=MAX_TITLE, pattern=r"\S")
    """In a task about a record, this and the description are Liquid, with `record`."""
    description: str | None = Field(None, max_length=MAX_DESCRIPTION)
    object: Key | None = None
    record_id: Name | None = None
    due_at: AwareInstant | None = None
    on_resolve_workflow: Key | None = None
    callback_url: WebAddress | None = None
    callback_secret: SigningSecret = None
    correlation_id: Name | None = None

    @model_validator(mode="after")
    def _record_has_an_object(self) -> Self:
        if self.record_id and not self.object:
            raise ValueError("A record_id needs its object.")
        return self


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


class TaskOption(Answer):
    id: str
    label: str
    require_comment: bool


class TaskSummary(Answer):
    id: Id
    status: Status
    title: str
    description: str | None
    object: str | None
    record_id: str | None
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


class TaskCounts(Answer):
    """Of pending tasks. Each stops at 1,000."""

    mine: int
    roles: int
    anyone: int
    open: int


async def _decider(tx: Tx, email: str | None) -> Decider:
    member = await acting_member(tx)
    if member and email and email.lower() != member.email:
        raise Forbidden("Only a key can act as another member.")
    if member is None and email:
        try:
            member = await find_member(tx, email)
        except NotFound as unknown:
            raise Invalid.at("member", unknown.detail) from None
    return Decider.of(member) if member else Decider(tx.actor.name, tx.actor.name)


def _summary(tx: Tx, task: Task, decider: Decider) -> dict[str, object]:
    apply_at = task.timer_at if task.status == "applying" else None
    return {name: getattr(task, name) for name in TASK_FIELDS} | {
        "overdue": bool(task.status == "pending" and task.due_at and task.due_at < tx.now),
        "apply_at": apply_at,
        "undo_seconds": apply_at and max((apply_at - tx.now).total_seconds(), 0),
        "can_decide": task.status == "pending" and decider.may_decide(task),
        "can_undo": can_be_undone(tx, task) and decider.may_undo(task),
    }


async def _describe(
    tx: Tx, task: Task, decider: Decider, issues: Iterable[Issue] = ()
) -> TaskDetail:
    log = await tx.fetch("SELECT * FROM task_log WHERE task_id = $1 ORDER BY id", task.id)
    warnings = [Fault(path=issue.field, message=issue.message) for issue in issues]
    return TaskDetail.model_validate(
        _summary(tx, task, decider) | {"log": [dict(row) for row in log], "warnings": warnings}
    )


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
    decider = await _decider(tx, member)
    is_open = status in ("pending", "applying")
    filters = _in_view(view, decider) | {
        "t.status = {0}" + " AND t.closed_at IS NULL" * is_open: status,
        "t.object = {0}": object,
        "t.record_id = {0}": record_id,
        "t.subscriber_id = {0}": await subscriber_filter(tx, subscriber),
        "t.run_id = {0}": run,
        "t.correlation_id = {0}": correlation_id,
    }
    order = "rank" if is_open or view in _OPEN_VIEWS else "id"
    select = f"SELECT {TASK_COLUMNS}, t.rank FROM tasks t"
    rows, cursor = await paging.fetch(tx, select, filters, "t", order=order)
    items = [TaskSummary.model_validate(_summary(tx, task, decider)) for task in as_tasks(rows)]
    return Page(items=items, next=cursor)


@router.get("/task-counts")
async def count_tasks(tx: Reading, member: AsMember = None) -> TaskCounts:
    decider = await _decider(tx, member)
    counts = {}
    for view in _OPEN_VIEWS:
        [(condition, value)] = _in_view(view, decider).items()
        counts[view] = await tx.fetchval(
            "SELECT count(*) FROM (SELECT FROM tasks t WHERE project_id = current_project()"
            f" AND status = 'pending' AND {condition.format('$1')} LIMIT {_MOST_COUNTED}) counted",
            value,
        )
    return TaskCounts(**counts)


@router.get("/tasks/{id}")
async def get_task(tx: Reading, id: Id, member: AsMember = None) -> TaskDetail:
    return await _describe(tx, await find_task(tx, id), await _decider(tx, member))


async def _check_people(tx: Tx, body: Assignee) -> Catalog:
    """Refuses a member who is not there, and returns the roles that the warnings look at."""
    for field in ("assigned_member", "escalate_to_member"):
        if email := getattr(body, field, None):
            try:
                member = await find_member(tx, email)
            except NotFound as unknown:
                raise Invalid.at(field, unknown.detail) from None
            if not member.active:
                raise Invalid.at(field, f"{email} has been deactivated.")
    names_a_role = body.assigned_role or getattr(body, "escalate_to_role", None)
    return {"role": await members_by_role(tx, set())} if names_a_role else {}


async def _warnings(tx: Tx, body: NewTask) -> list[Issue]:
    issues = list(body.warnings(await _check_people(tx, body)))
    if body.callback_url:
        url = URL(body.callback_url)
        try:
            tx.runtime.network.guard.check_literal(url.raw_host or "", url.port or 0)
        except InternalAddress as error:
            issues.append(Issue(field="callback_url", message=str(error)))
    if key := body.on_resolve_workflow:
        try:
            workflow = await find_workflow(tx, key)
        except NotFound as unknown:
            raise Invalid.at("on_resolve_workflow", unknown.detail) from None
        if not (workflow["version_id"] and workflow["enabled"]):
            message = f"The workflow '{key}' is switched off, or has not been published."
            issues.append(Issue(field="on_resolve_workflow", message=message))
    return issues


async def _texts(tx: Tx, body: NewTask) -> tuple[str, str | None]:
    texts = {"title": body.title, "description": body.description or ""}
    if body.object and body.record_id and any("{" in text for text in texts.values()):
        fields = (await load_fields(tx, body.object, [body.record_id])).get(body.record_id, {})
        values = {"record": {"id": body.record_id, **fields}}
        zone = ZoneInfo(tx.project.timezone or "UTC")
        for name, text in texts.items():
            try:
                texts[name] = Template(text).render(values, tx.now, zone)
            except (ValueError, RenderError) as error:
                hint = "A field of the record is written {{ record.total }}."
                raise Invalid.at(name, f"{str(error).rstrip('.')}. {hint}") from None
    if not (title := " ".join(texts["title"].split())):
        raise Invalid.at("title", "It came out empty.")
    return title[:MAX_TITLE], texts["description"][:MAX_DESCRIPTION] or None


@router.post("/tasks", status_code=201)
async def create_task(tx: Opening, body: NewTask) -> TaskDetail:
    warnings = await _warnings(tx, body)
    title, description = await _texts(tx, body)
    secret = body.callback_secret and body.callback_secret.get_secret_value()
    new = OpenTask(
        terms=body,
        title=title,
        description=description,
        priority=body.priority,
        due_at=body.due_at or body.due_from(tx.now),
        object=body.object,
        record_id=body.record_id,
        correlation_id=body.correlation_id,
        on_resolve_workflow=body.on_resolve_workflow,
        callback={"url": body.callback_url, "secret": secret} if body.callback_url else None,
    )
    subscriber_id = None
    if body.object == SUBSCRIBER and body.record_id:
        subscriber_id = (await find_subscribers(tx, [body.record_id])).get(body.record_id)
    decider = await _decider(tx, None)
    [task] = await open_tasks(tx, [(new, subscriber_id, None)], decider.handle)
    return await _describe(tx, task, decider, warnings)


@router.post("/tasks/{id}/resolve")
async def resolve_task(tx: Deciding, id: Id, body: Resolution) -> TaskDetail:
    """The task is `applying` for 60 seconds, and can be undone until it is `resolved`."""
    decider = await _decider(tx, body.member)
    task = await deciding.decide(tx, id, decider, body.outcome, body.comment)
    return await _describe(tx, task, decider)


@router.post("/tasks/{id}/undo")
async def undo_task(tx: Deciding, id: Id, body: Acting | None = None) -> TaskDetail:
    """Back to `pending`, with no trace of the decision."""
    decider = await _decider(tx, body.member if body else None)
    return await _describe(tx, await deciding.undo(tx, id, decider), decider)


@router.post("/tasks/{id}/cancel")
async def cancel_task(tx: Deciding, id: Id, body: Cancellation | None = None) -> TaskDetail:
    body = body or Cancellation()
    decider = await _decider(tx, body.member)
    return await _describe(tx, await deciding.cancel(tx, id, decider, body.comment), decider)


@router.post("/tasks/{id}/reassign")
async def reassign_task(tx: Deciding, id: Id, body: Reassignment) -> TaskDetail:
    """Replaces both the role and the member. Set both to null to open the task to anyone."""
    if not body.model_fields_set & {"assigned_role", "assigned_member"}:
        raise Invalid.at("assigned_role", "Give assigned_role, assigned_member or both.")
    decider = await _decider(tx, body.member)
    catalog = await _check_people(tx, body)
    task = await deciding.reassign(tx, id, decider, body, body.comment)
    warnings = assignee_warnings("assigned", body.assigned_role, body.assigned_member, catalog)
    return await _describe(tx, task, decider, warnings)
