from datetime import datetime
from typing import Annotated, Any

from fastapi import Request
from pydantic import Field

from rumbo.audience.events import Event, record_events
from rumbo.audience.routes import MAX_BATCH, Accepted, Reading, subscriber_filter
from rumbo.audience.trust import admit
from rumbo.db.runtime import Tx
from rumbo.engine.model import Model, example
from rumbo.web.access import requires
from rumbo.web.apps import FOR_APPS
from rumbo.web.paging import Answer, Id, Page, Paging
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router

router = api_router("Events")

Reporting = Annotated[
    Tx, requires(permission("events:write", "Report events", "editor", public=True))
]


class EventBatch(Model):
    model_config = example({"events": [{"name": "signed_up", "subscriber": "cust-41"}]})

    events: list[Event] = Field(max_length=MAX_BATCH)


class RecordedEvent(Answer):
    id: Id
    name: str
    subscriber: str
    data: dict[str, Any]
    occurred_at: datetime


@router.post("/events", status_code=202, openapi_extra=FOR_APPS)
async def report_event(request: Request, tx: Reporting, event: Event) -> Accepted:
    """By the time of the answer, the event and the runs that it starts are stored."""
    await admit(request, tx, [event.subscriber])
    await record_events(tx, [event])
    return Accepted(count=1)


@router.post("/events/batch", status_code=202, openapi_extra=FOR_APPS)
async def report_event_batch(request: Request, tx: Reporting, batch: EventBatch) -> Accepted:
    """Takes all of them or, if one is invalid, none."""
    await admit(request, tx, {event.subscriber for event in batch.events})
    await record_events(tx, batch.events)
    return Accepted(count=len(batch.events))


@router.get("/events")
async def list_events(
    tx: Reading, paging: Paging, subscriber: str | None = None, name: str | None = None
) -> Page[RecordedEvent]:
    rows, cursor = await paging.fetch(
        tx,
        "SELECT e.*, s.external_id AS subscriber"
        " FROM events e JOIN subscribers s ON s.id = e.subscriber_id",
        {"e.subscriber_id = {0}": await subscriber_filter(tx, subscriber), "e.name = {0}": name},
        "e",
    )
    return Page(items=[RecordedEvent(**row) for row in rows], next=cursor)
