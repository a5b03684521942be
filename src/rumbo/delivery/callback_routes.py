from uuid import UUID

from fastapi import Request, Response

from rumbo.delivery.callback_groups import store_callback
from rumbo.web.routing import api_router

router = api_router("Connectors", prefix="")


@router.get("/inbound/{project}/{key}", name="verify_callback_address", response_class=Response)
@router.post("/inbound/{project}/{key}", response_class=Response)
async def receive_callback(request: Request, project: UUID, key: str) -> Response:
    """A connector's `inbound_url`, which its provider calls in its own format and signs.

    What it held is stored before the answer, so a provider repeats whatever is lost.
    """
    receipt = await store_callback(request, project, key)
    return Response(receipt.body, media_type=receipt.content_type)
