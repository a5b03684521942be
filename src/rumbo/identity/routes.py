from datetime import datetime, timedelta
from typing import Annotated, Any

from pydantic import Field

from rumbo.audience.holdings import erase_subscriber, export_holdings
from rumbo.audience.merging import merge_subscribers
from rumbo.audience.routes import Subscriber, Writing, get_subscriber, subscriber_id
from rumbo.audience.trust import issue_signing_secret
from rumbo.db.runtime import Tx
from rumbo.engine.model import Model, Name, example
from rumbo.projects.key_routes import Managing, Rotation
from rumbo.web.access import requires
from rumbo.web.paging import Answer
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router

router = api_router("Subscribers")

EXPORTING = permission("subscribers:export", "Export subscribers' data", "admin")
Exporting = Annotated[Tx, requires(EXPORTING)]
Erasing = Annotated[
    Tx, requires(permission("subscribers:erase", "Erase all that is held on a person", "admin"))
]


class Merge(Model):
    model_config = example({"source": "anon-9"})

    source: Name
    """The external id of the subscriber who is merged into this one."""


class PersonalData(Answer):
    subscriber: Subscriber
    held: dict[str, list[dict[str, Any]]]
    """Every row about them, by table."""


class SigningSecret(Answer):
    created_at: datetime | None
    """Null until the project has one."""
    secret: str | None = Field(None, description="Shown only when it is made.")


@router.post("/subscribers/{external_id}/merge")
async def merge_subscriber(tx: Writing, external_id: Name, merge: Merge) -> Subscriber:
    """Takes over the source's devices, tags, attributes, opt-outs, history and runs, for good."""
    source, target = await subscriber_id(tx, merge.source), await subscriber_id(tx, external_id)
    await merge_subscribers(tx, source, target)
    return await get_subscriber(tx, external_id)


@router.get("/subscribers/{external_id}/export")
async def export_subscriber(tx: Exporting, external_id: Name) -> PersonalData:
    """All that is held on one person."""
    held = await export_holdings(tx, await subscriber_id(tx, external_id))
    return PersonalData(subscriber=await get_subscriber(tx, external_id), held=held)


@router.delete("/subscribers/{external_id}", status_code=204)
async def erase(tx: Erasing, external_id: Name) -> None:
    """Cancels their runs and deletes all that is held on them. Opt-outs remain, as hashes."""
    await erase_subscriber(tx, await subscriber_id(tx, external_id))


@router.get("/signing-secret", tags=["Keys"])
async def get_signing_secret(tx: Managing) -> SigningSecret:
    latest = "SELECT max(created_at) FROM signing_secrets WHERE project_id = current_project()"
    return SigningSecret(created_at=await tx.fetchval(latest), secret=None)


@router.post("/signing-secret", status_code=201, tags=["Keys"])
async def rotate_signing_secret(tx: Managing, rotation: Rotation | None = None) -> SigningSecret:
    """Makes the secret with which your server signs `X-Subscriber-Token`, replacing any other."""
    overlap = timedelta(seconds=rotation.overlap_seconds if rotation else 0)
    secret = await issue_signing_secret(tx, overlap)
    return SigningSecret(created_at=(await get_signing_secret(tx)).created_at, secret=secret)
