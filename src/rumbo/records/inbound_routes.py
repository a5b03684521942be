"""The secret address at which another system starts a `webhook.inbound` workflow."""

import hmac
import secrets
from typing import Annotated
from uuid import UUID

from fastapi import Request

from rumbo.audience.events import MAX_DATA_BYTES
from rumbo.audience.routes import Accepted
from rumbo.db.runtime import Row, Tx
from rumbo.engine.model import Json
from rumbo.engine.project import Actor
from rumbo.errors import Conflict, NotFound
from rumbo.records.triggering import name_subscribers
from rumbo.runs.entry import Entry, enter, trigger_context
from rumbo.triggers.inbound_webhook import InboundWebhook
from rumbo.web.access import requires
from rumbo.web.bodies import CheckedRequest, read_form
from rumbo.web.callers import Caller
from rumbo.web.idempotency import claim_idempotency_key
from rumbo.web.links import open_project, public_url
from rumbo.web.paging import Answer
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router
from rumbo.workflows.publishing import find_workflow, latest_version

router = api_router("Incoming webhooks", prefix="")

Managing = Annotated[
    Tx, requires(permission("inbound:manage", "See and renew incoming addresses", "editor"))
]

_SENDER = Actor("system", None, "incoming webhook")
_DATA = {"schema": {"examples": [{"customer_id": "cust-41", "total": 15.5}]}}
_TAKES = {"requestBody": {"content": {"application/json": _DATA}}}
_UNKNOWN = "There is no such address."


class InboundAddress(Answer):
    url: str
    """Whoever knows it can start the workflow."""


async def _address(tx: Tx, key: str, renew: bool) -> InboundAddress:
    workflow = await find_workflow(tx, key)
    sealed = await tx.fetchval(
        """
        INSERT INTO inbound_addresses AS a (workflow_id, sealed_token) VALUES ($1, $2)
        ON CONFLICT (project_id, workflow_id)
        DO UPDATE SET sealed_token = CASE WHEN $3 THEN $2 ELSE a.sealed_token END
        RETURNING sealed_token
        """,
        *(workflow["id"], tx.runtime.vault.seal(secrets.token_hex(24)), renew),
    )
    token = tx.runtime.vault.unseal(sealed)
    return InboundAddress(url=public_url(tx, f"/start/{tx.project.id.hex}/{key}/{token}"))


@router.get("/api/workflows/{key}/inbound-address")
async def get_inbound_address(tx: Managing, key: str) -> InboundAddress:
    """It stays the same from one version to the next."""
    return await _address(tx, key, renew=False)


@router.post("/api/workflows/{key}/inbound-address/renew")
async def renew_inbound_address(tx: Managing, key: str) -> InboundAddress:
    """The earlier address stops working at once."""
    return await _address(tx, key, renew=True)


async def _read_data(request: Request) -> Json:
    assert isinstance(request, CheckedRequest)
    request.max_bytes = MAX_DATA_BYTES
    body = (await request.body()).strip()
    # `curl -d` calls its JSON a form.
    is_form = "urlencoded" in request.headers.get("content-type", "")
    if is_form and not body.startswith((b"{", b"[")):
        return read_form(body)
    data = await request.json() if body else {}
    return data if isinstance(data, dict) else {"items": data}


async def _find_by_address(tx: Tx, key: str, token: str) -> Row:
    workflow = await tx.fetchrow(
        "SELECT w.*, a.sealed_token FROM workflows w"
        " JOIN inbound_addresses a ON a.project_id = w.project_id AND a.workflow_id = w.id"
        " WHERE w.project_id = current_project() AND w.key = $1",
        key,
    )
    if workflow is None or not hmac.compare_digest(
        tx.runtime.vault.unseal(workflow["sealed_token"]).encode(), token.encode()
    ):
        raise NotFound(_UNKNOWN)
    return workflow


@router.post("/start/{project}/{key}/{token}", status_code=202, openapi_extra=_TAKES)
async def receive_webhook(request: Request, project: UUID, key: str, token: str) -> Accepted:
    """The body, JSON or a form, becomes `trigger.data`. `count` is 0 if entry was refused."""
    data = await _read_data(request)
    tx = await open_project(request, project)
    workflow = await _find_by_address(tx, key, token)
    version = await latest_version(tx, workflow)
    trigger = version.program.trigger
    if not isinstance(trigger, InboundWebhook) or not workflow["enabled"]:
        raise Conflict("The workflow is switched off, or has another trigger.")
    tx.actor, request.state.tx = _SENDER, tx
    request.state.caller = Caller(_SENDER, frozenset(), public=True)
    await claim_idempotency_key(request, tx)
    entry = Entry(None, {"trigger": trigger_context(tx, "webhook.inbound", data)})
    await name_subscribers(tx, trigger.subscriber, [entry], create=True)
    await enter(tx, version, workflow["execution_id"], [entry])
    return Accepted(count=0 if entry.refusal else 1)
