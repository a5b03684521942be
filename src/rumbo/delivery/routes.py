from datetime import datetime
from typing import Annotated, Any, Literal

from rumbo.audience.routes import subscriber_filter
from rumbo.db.runtime import Tx
from rumbo.delivery.deliveries import DELIVERY_COLUMNS, Delivery, load_contents
from rumbo.delivery.retrying import retry_deliveries
from rumbo.engine.templates import RenderError
from rumbo.errors import Conflict
from rumbo.web.access import requires
from rumbo.web.paging import Answer, Id, Page, Paging
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router

router = api_router("Deliveries")

Reading = Annotated[Tx, requires(permission("deliveries:read", "See what was sent", "viewer"))]
Retrying = Annotated[Tx, requires(permission("deliveries:retry", "Send failures again", "editor"))]

Status = Literal["pending", "failed", "dead", "skipped", "sent", "delivered", "read", "bounced"]


class DeliverySummary(Answer):
    id: Id
    channel: str
    connector: str | None
    captured: bool
    """Kept by a test project instead of being sent."""
    subscriber: str | None
    address: str | None
    execution_id: Id | None
    run_id: Id | None
    status: Status
    """`failed` will be tried again; `dead` will not."""
    attempts: int
    reason: str | None
    next_attempt_at: datetime | None
    may_have_repeated: bool
    """A try ended with no clear answer, so the message may have arrived more than once."""
    response_code: int | None
    response: str | None
    created_at: datetime
    finished_at: datetime | None


class DeliveryDetail(DeliverySummary):
    message: dict[str, Any] | None
    """As it was rendered, or null if it could not be."""


_SELECT = """
SELECT d.id, d.channel, d.address, d.execution_id, d.run_id, d.status, d.attempts,
       d.may_have_repeated, d.response_code, d.response, d.created_at, d.finished_at,
       CASE WHEN d.due_at IS NOT NULL THEN greatest(d.due_at, c.held_until) END AS next_attempt_at,
       CASE WHEN d.status = 'pending' THEN coalesce(c.error, d.reason) ELSE d.reason END AS reason,
       CASE WHEN c.key NOT LIKE '(%' THEN c.key END AS connector,
       coalesce(c.type = 'capture', false) AS captured,
       (SELECT external_id FROM subscribers WHERE id = d.subscriber_id) AS subscriber
FROM deliveries d LEFT JOIN connectors c ON c.id = d.connector_id
"""
_ONE = "WHERE d.project_id = current_project() AND d.id = $1"


@router.get("/deliveries")
async def list_deliveries(
    tx: Reading,
    paging: Paging,
    subscriber: str | None = None,
    execution: Id | None = None,
    run: Id | None = None,
    status: Status | None = None,
    channel: str | None = None,
    connector: str | None = None,
) -> Page[DeliverySummary]:
    """Everything that has left or is about to, newest first."""
    filters = {
        "d.subscriber_id = {0}": await subscriber_filter(tx, subscriber),
        "d.execution_id = {0}": execution,
        "d.run_id = {0} AND d.execution_id = "
        "(SELECT execution_id FROM runs WHERE project_id = current_project() AND id = {0})": run,
        "d.status = {0}": status,
        "d.channel = {0}": channel,
        "c.key = {0}": connector,
    }
    rows, cursor = await paging.fetch(tx, _SELECT, filters, "d")
    return Page(items=[DeliverySummary(**row) for row in rows], next=cursor)


@router.get("/deliveries/{id}")
async def get_delivery(tx: Reading, id: Id) -> DeliveryDetail:
    summary = await tx.one("such delivery", f"{_SELECT} {_ONE}", id)
    [row] = await tx.fetch(f"SELECT {DELIVERY_COLUMNS} FROM deliveries d {_ONE}", id)
    delivery = Delivery(*row)
    try:
        message = delivery.message(await load_contents(tx, [delivery])).parts
    except RenderError:
        message = None
    return DeliveryDetail(**summary, message=message)


@router.post("/deliveries/{id}/retry")
async def retry_delivery(tx: Retrying, id: Id) -> DeliveryDetail:
    """Queues a `failed` or `dead` delivery now. If a dead one fails, it is dead again."""
    delivery = await get_delivery(tx, id)
    if not await retry_deliveries(tx, [id]):
        raise Conflict(
            "Only a failed or dead delivery whose connector still exists can be retried; "
            f"this one is {delivery.status}."
        )
    return await get_delivery(tx, id)
