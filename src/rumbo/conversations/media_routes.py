import re

from fastapi import Request, Response

from rumbo.conversations.routes import Reading
from rumbo.delivery.connectors import provider_of
from rumbo.errors import NotFound
from rumbo.providers.whatsapp import WhatsApp
from rumbo.web.paging import Id
from rumbo.web.routing import api_router, commit_early

router = api_router("Chats")

# A contact chooses the type, so none is passed on that a browser would run.
_HARMLESS = re.compile(
    r"image/(jpeg|png|webp)|(audio|video)/\w+|application/(pdf|msword|vnd\.[\w.-]+)|text/plain",
    re.ASCII,
)


@router.get("/chats/{id}/messages/{message_id}/media", response_class=Response)
async def download_chat_media(request: Request, tx: Reading, id: Id, message_id: Id) -> Response:
    """The file of a message that `has_media`. It comes from WhatsApp, which keeps it a week."""
    row = await tx.one(
        "such file",
        """
        SELECT m.media_id, k.* FROM chats c
        JOIN chat_messages m USING (subscriber_id, connector_id)
        JOIN connectors k ON k.id = c.connector_id
        WHERE c.id = $1 AND m.id = $2 AND m.media_id IS NOT NULL
        """,
        *(id, message_id),
    )
    if not isinstance(provider := provider_of(tx, row), WhatsApp):
        raise NotFound("There is no such file.")
    await commit_early(request)
    content, given = await provider.download(tx.runtime.network, row["media_id"])
    known = _HARMLESS.fullmatch(given.partition(";")[0])
    return Response(
        content,
        media_type=known[0] if known else "application/octet-stream",
        headers={"Content-Disposition": "attachment", "X-Content-Type-Options": "nosniff"},
    )
