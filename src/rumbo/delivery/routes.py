from datetime import datetime
from typing import Annotated, Any, Literal, get_args

from rumbo.audience.routes import Accepted, subscriber_filter
from rumbo.db.runtime import Tx
from rumbo.delivery.history import load_messages, load_previews
from rumbo.delivery.retrying import retry_deliveries, retry_failures
from rumbo.engine.calendar import AwareInstant
from rumbo.engine.messages import CAPTURE
from rumbo.engine.model import Model, Name, example
from rumbo.errors import Conflict, Invalid
from rumbo.web.access import requires
from rumbo.web.paging import Answer, Id, Page, Paging
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router
from rumbo.workflows.versions import load_version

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
    workflow: str | None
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
    preview: str | None = None
    """The subject or the first words, if the list was asked for `previews`."""


class TemplateUsed(Answer):
    key: str
    version: int
    locale: str | None
    """Of the variant. Null is the default one."""
    layout: str | None = None
    layout_version: int | None = None


class DeliveryDetail(DeliverySummary):
    message: dict[str, Any] | None
    """As it was rendered, or null if it could not be."""
    template: TemplateUsed | None


class Failures(Model):
    """Whatever is left out narrows nothing."""

    model_config = example({"connector": "mail", "since": "2027-01-04T00:00:00Z"})

    since: AwareInstant | None = None
    """Of the delivery's creation."""
    connector: Name | None = None
    channel: Name | None = None
    execution: Id | None = None
    subscriber: Name | None = None
    dry_run: bool = False
    """Only counts them."""


_SELECT = """
SELECT d.id, d.channel, d.address, d.execution_id, d.run_id, d.status, d.attempts,
       d.may_have_repeated, d.response_code, d.response, d.created_at, d.finished_at,
       CASE WHEN d.due_at IS NOT NULL THEN greatest(d.due_at, c.held_until) END AS next_attempt_at,
       CASE WHEN d.status = 'pending' THEN coalesce(c.error, d.reason) ELSE d.reason END AS reason,
       CASE WHEN c.key NOT LIKE '(%' THEN c.key END AS connector,
       coalesce(c.type = 'capture', false) AS captured,
       (SELECT w.key FROM executions e JOIN workflows w ON w.id = e.workflow_id
        WHERE e.id = d.execution_id) AS workflow,
       (SELECT external_id FROM subscribers WHERE id = d.subscriber_id) AS subscriber
FROM deliveries d LEFT JOIN connectors c ON c.id = d.connector_id
"""
_ONE = "WHERE d.project_id = current_project() AND d.id = $1"


async def _nodes(tx: Tx, execution: int | None, step: str, action: int | None) -> list[int]:
    if execution is None:
        raise Invalid.at("step", "Name the execution as well.")
    version_id = await tx.fetchval("SELECT version_id FROM executions WHERE id = $1", execution)
    nodes = (await load_version(tx, version_id)).program.nodes if version_id else []
    return [n for n, at in enumerate(nodes) if at.step == step and action in (None, at.position)]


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
    captured: bool = False,
    previews: bool = False,
    step: str | None = None,
    action: int | None = None,
) -> Page[DeliverySummary]:
    """Everything that has left or is about to, newest first.

    `step` and `action` narrow one `execution` to what they sent, by the version it began with.
    """
    filters: dict[str, object] = {
        "d.subscriber_id = {0}": await subscriber_filter(tx, subscriber),
        "d.execution_id = {0}": execution,
        "d.node = ANY({0})": await _nodes(tx, execution, step, action) if step else None,
        "d.run_id = {0}": run,
        "d.status = {0}": status,
        "d.channel = {0}": channel,
    }
    if run is not None:
        # Deliveries have no index by run, but by these two.
        query = "SELECT * FROM runs WHERE project_id = current_project() AND id = $1"
        owner = await tx.fetchrow(query, run)
        by = "subscriber_id" if owner and owner["subscriber_id"] else "execution_id"
        filters[f"{{0}} = d.{by}"] = owner[by] if owner else 0
    if connector or captured:
        # Given the values themselves, the planner knows whether they are rare.
        found = await tx.fetchrow(
            "SELECT id, channel FROM connectors WHERE project_id = current_project() AND key = $1",
            connector or CAPTURE,
        )
        filters["d.connector_id = {0}"] = found["id"] if found else 0
        if found and not channel and found["channel"] != "any":
            filters["d.channel = {0}"] = found["channel"]
    if (channel or connector or captured or step) and not status:
        # The index of channels, connectors and actions starts with the status.
        filters["d.status = ANY({0})"] = get_args(Status)
    rows, cursor = await paging.fetch(tx, _SELECT, filters, "d")
    shown = await load_previews(tx, [row["id"] for row in rows]) if previews else {}
    items = [DeliverySummary(**row, preview=shown.get(row["id"])) for row in rows]
    return Page(items=items, next=cursor)


@router.post("/deliveries/retry", status_code=202)
async def retry_all_failures(tx: Retrying, which: Failures) -> Accepted:
    """Queues every `failed` or `dead` delivery that matches, and whose connector still exists."""
    subscriber = await subscriber_filter(tx, which.subscriber)
    count = await retry_failures(
        tx, which.connector, which.channel, which.execution, subscriber, which.since, which.dry_run
    )
    return Accepted(count=count)


@router.get("/deliveries/{id}")
async def get_delivery(tx: Reading, id: Id) -> DeliveryDetail:
    summary = await tx.one("such delivery", f"{_SELECT} {_ONE}", id)
    message = (await load_messages(tx, [id])).get(id)
    template = await tx.fetchval(
        "SELECT c.source::json -> 1 FROM deliveries d"
        f" JOIN contents c ON (c.project_id, c.digest) = (d.project_id, d.content) {_ONE}",
        id,
    )
    return DeliveryDetail(**summary, message=message, template=template)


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
