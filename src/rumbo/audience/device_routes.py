from datetime import datetime
from typing import Annotated

from fastapi import Request

from rumbo.audience.devices import REACHABLE, Device, register_device
from rumbo.audience.routes import Reading, subscriber_id
from rumbo.audience.subscribers import ensure_subscribers
from rumbo.audience.trust import admit
from rumbo.db.runtime import Tx
from rumbo.engine.model import Name
from rumbo.web.access import requires
from rumbo.web.apps import FOR_APPS
from rumbo.web.paging import Answer, Page
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router

router = api_router("Devices")

Registering = Annotated[
    Tx, requires(permission("devices:write", "Register and remove devices", "editor", public=True))
]


class RegisteredDevice(Answer):
    token: str
    platform: str
    kind: str
    registered_at: datetime


@router.get("/subscribers/{external_id}/devices")
async def list_devices(tx: Reading, external_id: Name) -> Page[RegisteredDevice]:
    rows = await tx.fetch(
        f"SELECT * FROM devices d WHERE subscriber_id = $1 AND {REACHABLE}"
        " ORDER BY registered_at DESC",
        await subscriber_id(tx, external_id),
    )
    return Page(items=[RegisteredDevice(**row) for row in rows])


@router.post("/subscribers/{external_id}/devices", openapi_extra=FOR_APPS)
async def add_device(
    request: Request, tx: Registering, external_id: Name, device: Device
) -> RegisteredDevice:
    """Creates the subscriber if they are new. A token moves to whoever registered it last."""
    vouched = await admit(request, tx, [external_id])
    ids = await ensure_subscribers(tx, [external_id])
    await register_device(tx, ids[external_id], device, vouched)
    return RegisteredDevice(**device.model_dump(), registered_at=tx.now)


@router.delete(
    "/subscribers/{external_id}/devices/{token}", status_code=204, openapi_extra=FOR_APPS
)
async def remove_device(request: Request, tx: Registering, external_id: Name, token: str) -> None:
    """What an app calls at sign-out. It succeeds if the device is gone already."""
    await admit(request, tx, [external_id])
    await tx.execute(
        "DELETE FROM devices"
        " WHERE project_id = current_project() AND token = $1 AND subscriber_id = $2",
        *(token, await subscriber_id(tx, external_id)),
    )
