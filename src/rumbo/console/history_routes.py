from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import Query, Request

from rumbo.audience.routes import Reading, subscriber_id
from rumbo.delivery.history import load_previews
from rumbo.engine.model import Name
from rumbo.web.access import caller_of
from rumbo.web.paging import Answer, Id, Limit, Page
from rumbo.web.routing import api_router
from rumbo.web.timelines import Before, Position

router = api_router("Subscribers")

Kind = Literal["event", "reply", "entered", "message", "left", "consent"]

_RUNS = "FROM runs r JOIN workflows w ON w.id = r.workflow_id WHERE r.subscriber_id = $1"
# The permission that each kind needs, and its rows: id, at, title, channel, status and data.
# Of things that happen in one instant, the later kind comes later.
_SOURCES: dict[Kind, tuple[str, str]] = {
    "event": (
        "subscribers:read",
        "id, occurred_at, name, NULL, NULL, data FROM events WHERE subscriber_id = $1",
    ),
    "reply": (
        "chats:read",
        "m.id, m.received_at, m.text, nullif(c.channel, 'any'), NULL, NULL FROM chat_messages m"
        " LEFT JOIN connectors c ON c.id = m.connector_id WHERE m.subscriber_id = $1",
    ),
    "entered": ("runs:read", f"r.id, r.created_at, w.draft->>'name', NULL, r.status, NULL {_RUNS}"),
    "message": (
        "deliveries:read",
        "id, created_at, NULL, channel, status, json_build_object('reason', reason)"
        " FROM deliveries WHERE subscriber_id = $1",
    ),
    "left": (
        "runs:read",
        f"r.id, ended_at, w.draft->>'name', NULL, r.status, NULL {_RUNS} AND ended_at IS NOT NULL",
    ),
    "consent": (
        "consent:read",
        "id, created_at, topic, channel,"
        " CASE WHEN subscribed THEN 'subscribed' ELSE 'unsubscribed' END,"
        " json_build_object('source', source) FROM consent_changes WHERE subscriber_id = $1",
    ),
}


class HistoryEntry(Answer):
    kind: Kind
    source_id: Id
    """Of the event, run, delivery or whatever else the entry tells of."""
    at: datetime
    title: str | None
    channel: str | None
    status: str | None
    data: dict[str, Any] | None


@router.get("/subscribers/{external_id}/history")
async def get_subscriber_history(
    request: Request,
    tx: Reading,
    external_id: Name,
    before: Before,
    kind: Annotated[list[Kind] | None, Query()] = None,
    limit: Limit = 100,
) -> Page[HistoryEntry]:
    """All that has happened to one person and that the caller may see, newest first."""
    subscriber = await subscriber_id(tx, external_id)
    sources = " UNION ALL ".join(
        f"SELECT '{name}' AS kind, {rank} AS rank, source_id, at, title::text, channel::text,"
        f" status::text, data::json FROM (SELECT {rows})"
        " AS source (source_id, at, title, channel, status, data)"
        for rank, (name, (permission, rows)) in enumerate(_SOURCES.items())
        if permission in caller_of(request).permissions and name in (kind or _SOURCES)
    )
    if not sources:
        return Page(items=[])
    rows = await tx.fetch(
        f"SELECT * FROM ({sources}) entry WHERE (at, rank, source_id) < ($2, $3, $4)"
        f" ORDER BY at DESC, rank DESC, source_id DESC LIMIT {limit + 1}",
        *(subscriber, *before),
    )
    entries = [HistoryEntry(**row) for row in rows[:limit]]
    messages = [entry for entry in entries if entry.kind == "message"]
    previews = await load_previews(tx, [entry.source_id for entry in messages])
    for entry in messages:
        entry.title = previews.get(entry.source_id)
    if len(rows) <= limit:
        return Page(items=entries)
    last = rows[limit - 1]
    return Page(items=entries, next=Position(last["at"], last["rank"], last["source_id"]).cursor)
