from uuid import UUID

from fastapi import Request, Response

from rumbo.delivery.callback_groups import store_callback
from rumbo.web.routing import api_router

router = api_router("Connectors", prefix="")


@router.api_route("/inbound/{project}/{key}", methods=["GET", "POST"], include_in_schema=False)
async def receive_callback(request: Request, project: UUID, key: str) -> Response:
    """What it held is stored before the answer, so a provider repeats whatever is lost."""
    receipt = await store_callback(request, project, key)
    return Response(receipt.body, media_type=receipt.content_type)
