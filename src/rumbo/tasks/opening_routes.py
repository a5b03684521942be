from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from fastapi import Request
from pydantic import Field, model_validator

from rumbo.audience.subscribers import find_subscribers
from rumbo.db.runtime import Tx
from rumbo.engine.action import Issue
from rumbo.engine.calendar import AwareInstant
from rumbo.engine.model import Key, Name, example
from rumbo.engine.records import SUBSCRIBER
from rumbo.engine.tasks import (
    MAX_DESCRIPTION,
    MAX_TITLE,
    OpenTask,
    Quote,
    Terms,
    one_line,
    quote_record,
)
from rumbo.engine.templates import RenderError, Template
from rumbo.errors import Invalid, NotFound
from rumbo.providers.network import WebAddress
from rumbo.providers.webhook import SigningSecret
from rumbo.records.endpoints import address_warnings
from rumbo.records.records import load_fields
from rumbo.tasks.answers import TaskDetail, describe
from rumbo.tasks.opening import open_tasks
from rumbo.tasks.people import check_people, decider_for
from rumbo.web.access import require_scope, requires
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router
from rumbo.workflows.publishing import find_workflow

router = api_router("Tasks")

Opening = Annotated[Tx, requires(permission("tasks:create", "Open tasks", "editor", routine=True))]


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


async def _warnings(tx: Tx, body: NewTask) -> list[Issue]:
    issues = list(body.warnings(await check_people(tx, body)))
    issues += address_warnings(tx, "callback_url", body.callback_url)
    if key := body.on_resolve_workflow:
        try:
            workflow = await find_workflow(tx, key)
        except NotFound as unknown:
            raise Invalid.at("on_resolve_workflow", unknown.detail) from None
        if not (workflow["version_id"] and workflow["enabled"]):
            message = f"The workflow '{key}' is switched off, or has not been published."
            issues.append(Issue(field="on_resolve_workflow", message=message))
    return issues


@contextmanager
def _as_a_fault_of(field: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, RenderError) as error:
        hint = "A field of the record is written {{ record.total }}."
        raise Invalid.at(field, f"{str(error).rstrip('.')}. {hint}") from None


async def _question(tx: Tx, request: Request, body: NewTask) -> tuple[str, str, list[Quote]]:
    """Its title, its description, and what they print of the record."""
    if not (body.object and body.record_id):
        return body.title, body.description or "", []
    fields = (await load_fields(tx, body.object, [body.record_id])).get(body.record_id, {})
    values = {"record": {"id": body.record_id, **fields}}
    texts, quotes = [], []
    for field, text in (("title", body.title), ("description", body.description)):
        with _as_a_fault_of(field):
            template = Template(text or "")
            # Or whoever may open a task could print any record into its title.
            if any(path != ("record", "id") for path in template.paths):
                reading = "subscribers:read" if body.object == SUBSCRIBER else "records:read"
                require_scope(request, reading)
            texts.append(template.render(values, tx.now, ZoneInfo(tx.project.timezone or "UTC")))
            quotes += quote_record(template.paths, values)
    return texts[0], texts[1], quotes


@router.post("/tasks", status_code=201)
async def create_task(tx: Opening, request: Request, body: NewTask) -> TaskDetail:
    warnings = await _warnings(tx, body)
    title, description, quotes = await _question(tx, request, body)
    if not (title := one_line(title)):
        raise Invalid.at("title", "It came out empty.")
    secret = body.callback_secret and body.callback_secret.get_secret_value()
    new = OpenTask(
        terms=body,
        title=title,
        description=description[:MAX_DESCRIPTION] or None,
        quotes=quotes,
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
    decider = await decider_for(tx)
    [task] = await open_tasks(tx, [(new, subscriber_id, None)], decider.handle)
    return await describe(tx, task, decider, warnings)
