from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal

from pydantic import StringConstraints

from rumbo.audience.routes import subscriber_filter
from rumbo.conversations.waiting import end_conversation
from rumbo.crm.routes import Seller, seller_sql
from rumbo.crm.standings import SELLER
from rumbo.db.runtime import Row, Tx
from rumbo.delivery.deliveries import DELIVERY_COLUMNS, Delivery, load_contents
from rumbo.delivery.outbox import queue_messages
from rumbo.delivery.routes import Status
from rumbo.engine.chat import MAX_TEXT, WINDOW
from rumbo.engine.messages import Send
from rumbo.engine.model import Model, example
from rumbo.engine.templates import RenderError
from rumbo.errors import Conflict, Invalid
from rumbo.members.members import acting_member, find_member
from rumbo.web.access import requires
from rumbo.web.paging import Answer, Id, Page, Paging
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router

router = api_router("Chats")

Reading = Annotated[Tx, requires(permission("chats:read", "See chats", "viewer"))]
Writing = Annotated[
    Tx,
    requires(
        permission("chats:write", "Write in chats, and take them over", "editor", routine=True)
    ),
]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_LAST_CURSOR = 10**17


class Chat(Answer):
    id: Id
    subscriber: str
    name: str | None
    address: str
    """A phone number, or WhatsApp's user id of someone who does not share theirs."""
    channel: str
    simulated: bool
    assignee: Seller | None
    """The member who has taken it over, or else the contact's seller."""
    taken_by: dict[str, Any] | None
    """While it is taken over, its messages start no workflow."""
    unread: int
    last_kind: str
    last_text: str
    last_at: datetime
    """Of the contact's latest message."""
    can_reply: bool
    """False once WhatsApp's 24-hour window has closed."""


class ChatButton(Answer):
    id: str
    title: str


class ChatMessage(Answer):
    id: Id
    """Of a message that was sent, its delivery's."""
    direction: Literal["in", "out"]
    kind: str
    text: str
    header: str | None = None
    footer: str | None = None
    buttons: list[ChatButton] = []
    template: str | None = None
    has_media: bool = False
    author: str | None = None
    """The member or key that wrote it."""
    run_id: Id | None = None
    status: Status | None = None
    reason: str | None = None
    created_at: datetime


class ChatReply(Model):
    model_config = example({"text": "Con gusto le ayudo."})

    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


_ASSIGNEE = f"coalesce(c.taken_by_member_id, {SELLER})"
# The list goes by activity, so it pages by the id of each chat's latest message.
_SELECT = f"""
SELECT c.*, s.external_id AS subscriber, s.name, {seller_sql(_ASSIGNEE)} AS assignee,
       m.kind AS last_kind, left(m.text, 200) AS last_text, m.received_at AS last_at,
       (SELECT type FROM connectors WHERE id = c.connector_id) AS connector_type
FROM (SELECT project_id, last_message_id AS id, id AS chat_id, subscriber_id, connector_id, channel,
             address, heard_at, unread, taken_by, taken_by_member_id FROM chats) c
JOIN subscribers s ON s.id = c.subscriber_id JOIN chat_messages m ON m.id = c.id
LEFT JOIN crm_standings st ON st.subscriber_id = s.id LEFT JOIN crm_groups g ON g.id = st.group_id
"""


def _describe(tx: Tx, row: Row) -> Chat:
    is_open = row["channel"] != "whatsapp" or (row["heard_at"] or _EPOCH) > tx.now - WINDOW
    return Chat.model_validate(
        {
            **row,
            "id": row["chat_id"],
            "simulated": row["connector_type"] == "capture",
            "can_reply": is_open and row["connector_type"] is not None,
        }
    )


async def _find(tx: Tx, id: int) -> Row:
    return await tx.one("such chat", f"{_SELECT} WHERE c.chat_id = $1", id)


@router.get("/chats")
async def list_chats(
    tx: Reading, paging: Paging, assignee: str | None = None, subscriber: str | None = None
) -> Page[Chat]:
    """The latest to be written in come first. `assignee` is a member's email, or `none`."""
    member = await find_member(tx, assignee) if assignee and assignee != "none" else None
    filters = {
        f"coalesce({_ASSIGNEE}, 0) = {{0}}": member.id if member else 0 if assignee else None,
        "c.subscriber_id = {0}": await subscriber_filter(tx, subscriber),
    }
    rows, cursor = await paging.fetch(tx, _SELECT, filters, "c")
    return Page(items=[_describe(tx, row) for row in rows], next=cursor)


@router.get("/chats/{id}")
async def get_chat(tx: Reading, id: Id) -> Chat:
    return _describe(tx, await _find(tx, id))


@router.get("/chats/{id}/messages")
async def list_chat_messages(tx: Reading, paging: Paging, id: Id) -> Page[ChatMessage]:
    """Both sides of the chat, newest first."""
    chat = await _find(tx, id)
    before = _EPOCH + min(paging.cursor or _LAST_CURSOR, _LAST_CURSOR) * _MICROSECOND
    where = (chat["subscriber_id"], chat["connector_id"], before, paging.limit + 1)
    heard = await tx.fetch(
        """
        SELECT id, kind, text, media_id IS NOT NULL AS has_media, received_at AS created_at
        FROM chat_messages
        WHERE subscriber_id = $1 AND connector_id = $2 AND received_at < $3
        ORDER BY received_at DESC LIMIT $4
        """,
        *where,
    )
    said = await tx.fetch(
        f"""
        SELECT d.status, d.reason, {DELIVERY_COLUMNS} FROM deliveries d
        WHERE subscriber_id = $1 AND connector_id = $2 AND created_at < $3 AND channel = $5
        ORDER BY created_at DESC, id DESC LIMIT $4
        """,
        *(*where, chat["channel"]),
    )
    messages = [*await _sent(tx, said), *(ChatMessage(direction="in", **row) for row in heard)]
    messages.sort(key=lambda message: message.created_at, reverse=True)
    page = messages[: paging.limit]
    more = len(messages) > len(page)
    return Page(
        items=page, next=str((page[-1].created_at - _EPOCH) // _MICROSECOND) if more else None
    )


async def _sent(tx: Tx, rows: list[Row]) -> list[ChatMessage]:
    deliveries = [Delivery(*row[2:]) for row in rows]
    contents = await load_contents(tx, deliveries)
    messages = []
    for row, delivery in zip(rows, deliveries, strict=True):
        try:
            parts = delivery.message(contents).parts
        except RenderError:
            parts = {}
        template = parts.get("template", {})
        values = [p.get("text") for c in template.get("components", ()) for p in c["parameters"]]
        shown = {
            "direction": "out",
            "kind": "template" if template else "text",
            "text": parts.get("body") or " · ".join(filter(None, values)),
            "template": template.get("name"),
        }
        messages.append(ChatMessage.model_validate({**parts, **row, **shown}))
    return messages


@router.post("/chats/{id}/messages", status_code=202)
async def reply_in_chat(tx: Writing, id: Id, reply: ChatReply) -> Chat:
    """Queues a text to the contact. Workflows go on unless the chat is taken over."""
    chat = await _find(tx, id)
    if chat["connector_type"] is None:
        raise Conflict("The connector of this chat has been deleted.")
    if not _describe(tx, chat).can_reply:
        raise Conflict(
            "The contact has not written in the last 24 hours, so WhatsApp takes only a template. "
            "Send one with a workflow."
        )
    if len(reply.text) > (limit := MAX_TEXT[chat["channel"]]):
        raise Invalid.at("text", f"A message has at most {limit:,} characters.")
    payload = {"body": reply.text, "is_reply": True, "author": tx.actor.name}
    message = Send(chat["channel"], chat["connector_id"], chat["address"], payload)
    message.transactional, message.lifetime = True, WINDOW
    message.subscriber_id = chat["subscriber_id"]
    await queue_messages(tx, [(None, message)])
    return await mark_chat_read(tx, id)


@router.post("/chats/{id}/read")
async def mark_chat_read(tx: Writing, id: Id) -> Chat:
    await tx.execute("UPDATE chats SET unread = 0 WHERE id = $1 AND unread > 0", id)
    return await get_chat(tx, id)


@router.post("/chats/{id}/take-over")
async def take_over_chat(tx: Writing, id: Id) -> Chat:
    """Cancels the runs that are talking in it. Its messages start none until it is handed back."""
    chat, member = await _find(tx, id), await acting_member(tx)
    await end_conversation(tx, chat["subscriber_id"], chat["connector_id"])
    await tx.execute(
        "UPDATE chats SET taken_by = $2, taken_by_member_id = $3 WHERE id = $1",
        *(id, tx.actor.as_json(), member and member.id),
    )
    # A message that was being taken in meanwhile may have started another.
    await end_conversation(tx, chat["subscriber_id"], chat["connector_id"])
    return await get_chat(tx, id)


@router.post("/chats/{id}/hand-back")
async def hand_back_chat(tx: Writing, id: Id) -> Chat:
    """The contact's next message can start a workflow again."""
    query = "UPDATE chats SET taken_by = NULL, taken_by_member_id = NULL WHERE id = $1"
    await tx.execute(query, id)
    return await get_chat(tx, id)
