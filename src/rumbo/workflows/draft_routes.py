"""What an editor asks while a draft is being written. None of it saves anything."""

from datetime import datetime
from functools import cache
from typing import Annotated, Any

from fastapi import Query
from pydantic import Field

from rumbo.audience import routes as subscribers
from rumbo.audience.audiences import next_members, open_audience
from rumbo.audience.subscribers import blank_subscriber, load_subscribers
from rumbo.audience.vocabulary import load_vocabulary
from rumbo.engine.audience import Audience
from rumbo.engine.changes import Change, compare
from rumbo.engine.document import ActionEntry, Document, TriggerEntry
from rumbo.engine.model import Json, Model, Name, example
from rumbo.engine.operators import OPERATORS, Operand
from rumbo.engine.program import Program, compile_document
from rumbo.engine.run import ActionFailed, Run, Turn, Wait
from rumbo.engine.templates import RenderError
from rumbo.errors import Invalid
from rumbo.web.paging import Answer, Page
from rumbo.web.routing import api_router
from rumbo.workflows.publishing import find_workflow
from rumbo.workflows.routes import Reading, get_version
from rumbo.workflows.variables import Variable, fields_seen, variables_at
from rumbo.workflows.versions import load_world

router = api_router("Drafts")

_BLANK: Json = {"name": "Draft", "steps": [{"id": "start"}]}
_STARTS_SHOWN = 3
_COUNTED_AT_ONCE = 50_000

VersionNumber = Annotated[int | None, Query(ge=1, lt=2**31)]


class Names(Answer):
    tags: list[str]
    events: list[str]
    """Those seen lately, and those that published workflows listen to."""
    operators: dict[str, Operand]
    """The kind of value that each operator of a filter takes."""


class Point(Model):
    model_config = example({"document": _BLANK, "step": "start", "action": 0})

    document: dict[str, Any] | None = None
    """With none, the variables are those of any run about a subscriber."""
    step: str | None = None
    """With none, the point is the trigger."""
    action: int = Field(0, ge=0)


class WaitQuestion(Model):
    model_config = example(
        {"action": {"action_type": "flow.wait_until", "config": {"time": "09:00"}}}
    )

    action: ActionEntry
    subscriber: Name | None = None


class WaitEnd(Answer):
    now: datetime
    resumes_at: datetime | None
    """At the latest, for a run that got there now. Null if the action sets no time."""
    timezone: str


class ScheduleQuestion(Model):
    model_config = example({"trigger": {"type": "scheduled", "cron": "0 8 * * 1-5"}})

    trigger: TriggerEntry


class NextStarts(Answer):
    starts: list[datetime]
    timezone: str


class AudienceQuestion(Model):
    model_config = example({"audience": {"tag": "vip"}})

    audience: Audience


class AudienceSize(Answer):
    count: int
    unknown: list[str]
    """Listed external ids that belong to nobody."""


class Changes(Answer):
    since: int | None
    """The version compared with. Null if there is none, and so everything is new."""
    changes: list[Change]


def _readable(parts: Json) -> Program:
    program, problems = compile_document(_BLANK | parts)
    if program is None or problems:
        raise Invalid.of(problems)
    return program


@cache
def _document_schema() -> Json:
    return Document.model_json_schema()


@router.get("/drafts/schema")
async def get_document_schema(_tx: Reading) -> dict[str, Any]:
    """The JSON Schema of a workflow's own fields."""
    return _document_schema()


@router.get("/vocabulary")
async def get_vocabulary(tx: Reading) -> Names:
    """Names to offer in forms. Events come from the project's latest 10,000."""
    vocabulary = await load_vocabulary(tx)
    awaited = await tx.fetch(
        "SELECT listens_to FROM workflows"
        " WHERE project_id = current_project() AND trigger_type = 'event'"
    )
    return Names(
        tags=vocabulary.tags,
        events=sorted({*vocabulary.events, *(row[0] for row in awaited)}),
        operators={name: operator.operand for name, operator in OPERATORS.items()},
    )


@router.post("/drafts/variables")
async def list_variables(tx: Reading, point: Point) -> Page[Variable]:
    """The variables that exist before an action, with the attributes and event data seen."""
    # A fault in the workflow's own fields has no bearing on its variables.
    parts = {k: v for k, v in (point.document or {}).items() if k in ("trigger", "steps")}
    program = compile_document(_BLANK | parts)[0] or _readable({})
    vocabulary, seen = await load_vocabulary(tx), await fields_seen(tx, program)
    return Page(items=variables_at(program, point.step, point.action, vocabulary, seen))


@router.post("/drafts/wait")
async def preview_wait(tx: subscribers.Reading, question: WaitQuestion) -> WaitEnd:
    """When a run that reached this action now would go on."""
    program = _readable({"steps": [{"id": "start", "actions": [question.action.model_dump()]}]})
    action, id, person = program.nodes[0].action, 0, blank_subscriber("example")
    if question.subscriber is not None:
        id = await subscribers.subscriber_id(tx, question.subscriber)
        person = (await load_subscribers(tx, [id], program.paths))[id]
    context: Json = {"trigger": {"data": {}}, "subscriber": person}
    turn = Turn(await load_world(tx, program), 0, Run(0, 0, id), context, action.namespace)
    resumes_at = None
    if action.waits():
        try:
            outcome = action.run(turn)
        except (ActionFailed, RenderError) as failure:
            raise Invalid.at("action", str(failure)) from None
        resumes_at = outcome.until if isinstance(outcome, Wait) else tx.now
    return WaitEnd(now=tx.now, resumes_at=resumes_at, timezone=turn.zone.key)


@router.post("/drafts/schedule")
async def preview_schedule(tx: Reading, question: ScheduleQuestion) -> NextStarts:
    """The next few times that this trigger would start a workflow by the clock."""
    trigger = _readable({"trigger": question.trigger.model_dump()}).trigger
    starts = [tx.now]
    while len(starts) <= _STARTS_SHOWN and (start := trigger.next_start(tx.world, starts[-1])):
        starts.append(start)
    return NextStarts(starts=starts[1:], timezone=tx.project.timezone or "UTC")


@router.post("/drafts/audience")
async def count_audience(tx: subscribers.Reading, question: AudienceQuestion) -> AudienceSize:
    """How many people an execution for this audience would take in now, before any refusals."""
    cursor, unknown = await open_audience(tx, question.audience)
    count = 0
    while not cursor["done"]:
        count += len(await next_members(tx, cursor, _COUNTED_AT_ONCE))
    return AudienceSize(count=count, unknown=unknown[:100])


@router.get("/workflows/{key}/changes")
async def list_changes(tx: Reading, key: str, version: VersionNumber = None) -> Changes:
    """What the draft changes in the latest version, or what `version` changed in the one before."""
    workflow = await find_workflow(tx, key)
    if version is None:
        query = "SELECT number FROM workflow_versions WHERE id = $1"
        after, since = workflow["draft"], await tx.fetchval(query, workflow["version_id"])
    else:
        after, since = (await get_version(tx, key, version)).document, version - 1 or None
    if since is None:
        return Changes(since=None, changes=compare(after | {"steps": _BLANK["steps"]}, after))
    return Changes(
        since=since, changes=compare((await get_version(tx, key, since)).document, after)
    )
