from uuid import UUID

from fastapi import Request, Response

from rumbo.delivery.callbacks import take_notices
from rumbo.delivery.connectors import find_connector, provider_of
from rumbo.errors import NotFound, Refusal
from rumbo.providers.callbacks import Callback
from rumbo.web.links import open_project
from rumbo.web.routing import api_router

router = api_router("Connectors", prefix="")


@router.api_route("/inbound/{project}/{key}", methods=["GET", "POST"], include_in_schema=False)
async def receive_callback(request: Request, project: UUID, key: str) -> Response:
    """What it held is stored before the answer, so a provider repeats whatever is lost."""
    # Read first, so that a slow sender holds no database connection.
    body = await request.body()
    tx = await open_project(request, project)
    connector = await find_connector(tx, key)
    provider = provider_of(tx, connector)
    if provider is None or not provider.calls_back:
        raise NotFound(f"The connector '{key}' takes no callbacks.")
    query = request.scope["query_string"].decode(errors="replace")
    url = f"{provider.inbound_url}?{query}" if query else str(provider.inbound_url)
    try:
        receipt = provider.receive(
            Callback(request.method, url, request.query_params, request.headers, body)
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Refusal(f"This is not what {provider.label} sends.") from None
    await take_notices(tx, connector, receipt.notices)
    return Response(receipt.body, media_type=receipt.content_type)
