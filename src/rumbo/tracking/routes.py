import base64

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from rumbo.audience.events import Event, record_events
from rumbo.db.runtime import Tx
from rumbo.delivery.callbacks import unseen
from rumbo.delivery.statuses import apply_updates
from rumbo.engine.model import Json
from rumbo.providers.callbacks import Notice, StatusUpdate
from rumbo.web.links import open_link
from rumbo.web.routing import api_router

router = api_router("Tracking", prefix="")

_CLEAR_GIF = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
_HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}


@router.api_route("/o/{token}", methods=["GET", "HEAD"], include_in_schema=False)
async def note_open(request: Request, token: str) -> Response:
    tx, (delivery_id,) = await open_link(request, "open", token)
    if request.method == "GET":
        await _note(tx, delivery_id, "email_opened", {})
    return Response(_CLEAR_GIF, headers=_HEADERS, media_type="image/gif")


@router.api_route("/c/{token}", methods=["GET", "HEAD"], include_in_schema=False)
async def follow_click(request: Request, token: str) -> Response:
    """The address is inside the token, so the link works after the history is gone."""
    tx, (delivery_id, url) = await open_link(request, "click", token)
    if request.method == "GET" and await _note(tx, delivery_id, "email_clicked", {"url": url}):
        await tx.execute(
            "UPDATE deliveries SET clicked_at = coalesce(clicked_at, $2)"
            " WHERE project_id = current_project() AND id = $1",
            *(delivery_id, tx.now),
        )
    return RedirectResponse(url, 302, _HEADERS)


async def _note(tx: Tx, delivery_id: int, name: str, data: Json) -> bool:
    """Whether it is news. The same open or click counts once a day."""
    delivery = await tx.fetchrow(
        """
        SELECT d.connector_id, d.execution_id, d.topic, s.external_id, w.key AS workflow
        FROM deliveries d JOIN subscribers s ON s.id = d.subscriber_id
        LEFT JOIN executions e ON e.id = d.execution_id
        LEFT JOIN workflows w ON w.id = e.workflow_id
        WHERE d.project_id = current_project() AND d.id = $1
          AND d.status IN ('sent', 'delivered', 'read')
        """,
        delivery_id,
    )
    if delivery is None or not tx.project.settings.email_tracking:
        return False
    connector_id = delivery["connector_id"]
    if not await unseen(tx, connector_id, [Notice(key=f"{name} {delivery_id} {data} {tx.now:%F}")]):
        return False
    about = {
        "delivery": str(delivery_id),
        "execution": str(delivery["execution_id"]),
        "workflow": delivery["workflow"],
        "topic": delivery["topic"],
    }
    await record_events(
        tx, [Event(name=name, subscriber=delivery["external_id"], data=about | data)]
    )
    await apply_updates(tx, connector_id, [StatusUpdate(status="read", delivery_id=delivery_id)])
    return True
