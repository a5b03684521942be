from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from rumbo.broadcasts import broadcasts
from rumbo.broadcasts.broadcasts import BroadcastPlan
from rumbo.broadcasts.documents import Channel
from rumbo.db.runtime import Row, Tx
from rumbo.errors import Fault
from rumbo.runs.execution_routes import summarise_executions
from rumbo.web.access import requires
from rumbo.web.paging import Answer, Id, Page, Paging
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router

router = api_router("Broadcasts")

Reading = Annotated[Tx, requires(permission("broadcasts:read", "See broadcasts", "viewer"))]
Sending = Annotated[
    Tx, requires(permission("broadcasts:send", "Write, send and cancel broadcasts", "editor"))
]


class BroadcastSummary(Answer):
    id: Id
    name: str
    channel: Channel
    status: Literal["draft", "scheduled", "running", "paused", "completed", "cancelled", "failed"]
    send_at: str | None = None
    """As it was given."""
    in_each_zone: bool
    starts_at: datetime | None
    """When its audience is, or was, taken."""
    execution_id: Id | None
    people: int = 0
    error: str | None
    """Why it could not start."""
    created_at: datetime


class Broadcast(BroadcastSummary):
    audience: dict[str, Any]
    message: dict[str, Any]
    data: dict[str, Any]
    deliveries: dict[str, int]
    """A count for each status that has any. An opened email is `read`."""
    clicked: int
    unsubscribed: int
    warnings: list[Fault] = Field(default_factory=list)
    """Only in the answer to saving it."""


class BroadcastCheck(Answer):
    starts_at: datetime
    warnings: list[Fault]


async def _fields(tx: Tx, rows: Sequence[Row]) -> list[dict[str, Any]]:
    started = await summarise_executions(tx, [row["execution_id"] for row in rows])
    progress = {one.id: {"status": one.status, "people": sum(one.runs.values())} for one in started}
    return [
        {**row["plan"], **row, "status": row["state"], **progress.get(row["execution_id"], {})}
        for row in rows
    ]


@router.get("/broadcasts")
async def list_broadcasts(tx: Reading, paging: Paging) -> Page[BroadcastSummary]:
    rows, cursor = await paging.fetch(tx, "SELECT * FROM broadcasts b", {}, "b")
    return Page(items=[BroadcastSummary(**one) for one in await _fields(tx, rows)], next=cursor)


@router.post("/broadcasts", status_code=201)
async def create_broadcast(tx: Sending, plan: BroadcastPlan) -> Broadcast:
    """Sends it now, schedules it, or keeps it as a draft."""
    return await _save(tx, None, plan)


@router.post("/broadcasts/check")
async def check_broadcast(tx: Sending, plan: BroadcastPlan) -> BroadcastCheck:
    """Refuses what sending would refuse, and saves nothing."""
    starts_at, warnings = await broadcasts.check_plan(tx, plan)
    return BroadcastCheck(starts_at=starts_at, warnings=warnings)


@router.get("/broadcasts/{id}")
async def get_broadcast(tx: Reading, id: Id) -> Broadcast:
    row = await tx.one("such broadcast", "SELECT * FROM broadcasts WHERE id = $1", id)
    [fields] = await _fields(tx, [row])
    counts = await tx.fetch(
        """
        SELECT status, sum(amount)::bigint, sum(clicked)::bigint, sum(unsubscribed)::bigint FROM (
            SELECT status, amount, clicked, unsubscribed FROM past_broadcast_results
            WHERE execution_id = $1
            UNION ALL
            SELECT status, count(*), count(clicked_at), count(unsubscribed_at) FROM deliveries
            WHERE execution_id = $1 GROUP BY status
        ) results GROUP BY status
        """,
        row["execution_id"],
    )
    return Broadcast(
        **fields,
        deliveries={count[0]: count[1] for count in counts},
        clicked=sum(count[2] for count in counts),
        unsubscribed=sum(count[3] for count in counts),
    )


@router.put("/broadcasts/{id}")
async def replace_broadcast(tx: Sending, id: Id, plan: BroadcastPlan) -> Broadcast:
    """Until it has started. Without `draft: true`, this sends or schedules it."""
    return await _save(tx, id, plan)


@router.post("/broadcasts/{id}/cancel")
async def cancel_broadcast(tx: Sending, id: Id) -> Broadcast:
    """Whatever has not left yet never does. To pause one, pause its execution."""
    await broadcasts.cancel_broadcast(tx, id)
    return await get_broadcast(tx, id)


@router.delete("/broadcasts/{id}", status_code=204)
async def delete_broadcast(tx: Sending, id: Id) -> None:
    """Only one that never started."""
    await broadcasts.delete_broadcast(tx, id)


async def _save(tx: Tx, id: int | None, plan: BroadcastPlan) -> Broadcast:
    id, warnings = await broadcasts.save_broadcast(tx, id, plan)
    return (await get_broadcast(tx, id)).model_copy(update={"warnings": warnings})
