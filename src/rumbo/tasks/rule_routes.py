from datetime import datetime
from typing import Annotated, Any

from fastapi import Request
from pydantic import Field

from rumbo.db.runtime import Tx
from rumbo.engine.model import Json, Key, example
from rumbo.engine.records import RecordEvent
from rumbo.engine.tasks import OpenTask, deadline
from rumbo.records.endpoints import load_endpoint, save_endpoint
from rumbo.records.short_forms import (
    READ_RULES,
    WRITE_RULES,
    Form,
    FormKind,
    SavedForm,
    Stored,
    callback_key,
)
from rumbo.records.trials import RecordTrial, try_out
from rumbo.tasks.answers import TaskOption
from rumbo.triggers.record import Updates
from rumbo.web.access import requires
from rumbo.web.paging import Answer, Page, Paging
from rumbo.web.routing import api_router

router = api_router("Decision rules")

Reading = Annotated[Tx, requires(READ_RULES)]
Writing = Annotated[Tx, requires(WRITE_RULES)]

_RULES = FormKind("decision rule", "task.create", ("record",), "task.")


class RuleForm(Form):
    model_config = example(
        {
            "name": "Large orders",
            "object": "order",
            "conditions": [{"field": "record.total", "operator": "gt", "value": 1000}],
            "task": {"title": "Approve order {{ record.id }}", "assigned_role": "manager"},
        }
    )

    object: Key
    events: list[RecordEvent] = Field(["insert", "update"], min_length=1)
    updates: Updates = "relevant"
    """An update asks again only if it changes a field that the rule reads, unless `all`."""
    task: dict[str, Any]
    """The config of `task.create`."""
    callback: dict[str, Any] | None = None
    """A `url` and a `secret`, which are kept as the webhook connector KEY-callback."""


class DecisionRule(SavedForm):
    updates: Updates
    task: dict[str, Any]
    callback: dict[str, Any] | None
    """The config of the task's `callback_connector`, with secrets masked."""


class TaskPreview(Answer):
    title: str
    description: str | None
    assigned_role: str | None
    assigned_member: str | None
    priority: int
    options: list[TaskOption]
    due_at: datetime | None
    escalates_at: datetime | None
    expires_at: datetime | None
    escalate_to_role: str | None
    escalate_to_member: str | None


class RuleTrial(Answer):
    would_open: bool
    reason: str | None
    """Why no task would open."""
    events: list[str]
    task: TaskPreview | None


async def _describe(tx: Tx, form: Stored) -> Json:
    callback = await load_endpoint(tx, form.config.get("callback_connector"))
    return form.described() | {"task": form.config, "callback": callback}


@router.get("/decision-rules")
async def list_rules(tx: Reading, paging: Paging, object: str | None = None) -> Page[DecisionRule]:
    """Every published workflow that only opens a task about a record."""
    forms, cursor = await _RULES.page(tx, paging, object)
    return Page(items=[DecisionRule(**await _describe(tx, form)) for form in forms], next=cursor)


@router.get("/decision-rules/{key}")
async def get_rule(tx: Reading, key: str) -> DecisionRule:
    form = await _RULES.find(tx, key)
    described = await _describe(tx, form)
    warnings = await _RULES.warnings(tx, form, "callback", described["callback"])
    return DecisionRule(**described, warnings=warnings)


@router.put("/decision-rules/{key}")
async def save_rule(tx: Writing, request: Request, key: Key, form: RuleForm) -> DecisionRule:
    """Publishes the workflow of that key, which is live at once."""
    config = form.task
    if form.callback is not None:
        connector = str(config.get("callback_connector") or callback_key(key))
        is_its_own = await _RULES.owns(tx, key, connector)
        await save_endpoint(tx, request, connector, "callback", form.callback, is_its_own)
        config = config | {"callback_connector": connector}
    trigger = {"type": "record", **form.model_dump(include={"object", "events", "updates"})}
    await _RULES.save(tx, key, form, trigger, config)
    return await get_rule(tx, key)


@router.post("/decision-rules/{key}/test")
async def try_rule(tx: Writing, key: str, body: RecordTrial) -> RuleTrial:
    """The task that saving this record would open, or why none would. It creates nothing."""
    form = await _RULES.find(tx, key)
    turn, obstacle = await try_out(tx, form, body.record_id)
    task = next((effect for effect in turn.effects if isinstance(effect, OpenTask)), None)
    events = form.described()["events"]
    if obstacle or task is None:
        return RuleTrial(
            would_open=False, reason=obstacle or turn.run.error, events=events, task=None
        )
    terms = task.terms
    shown = {name: getattr(task, name) for name in ("title", "description", "priority", "due_at")}
    times = {
        "expires_at": task.expires_at,
        "escalates_at": deadline(task.due_at, terms.escalate_after_minutes)
        if terms.escalates
        else None,
    }
    preview = TaskPreview.model_validate(terms.model_dump() | shown | times)
    return RuleTrial(would_open=True, reason=None, events=events, task=preview)
