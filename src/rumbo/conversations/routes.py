from datetime import datetime
from typing import Annotated, Any

from rumbo.audience.routes import subscriber_filter
from rumbo.conversations.waiting import end_conversation
from rumbo.crm.routes import Seller, seller_sql
from rumbo.crm.standings import SELLER
from rumbo.db.runtime import Row, Tx
from rumbo.engine.chat import WINDOW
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


def may_reply(tx: Tx, chat: Row) -> bool:
    is_open = chat["channel"] != "whatsapp" or (
        chat["heard_at"] is not None and chat["heard_at"] > tx.now - WINDOW
    )
    return is_open and chat["connector_type"] is not None


def _describe(tx: Tx, row: Row) -> Chat:
    simulated = row["connector_type"] == "capture"
    derived = {"id": row["chat_id"], "simulated": simulated, "can_reply": may_reply(tx, row)}
    return Chat.model_validate({**row, **derived})


async def find_chat(tx: Tx, id: int) -> Row:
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
    return _describe(tx, await find_chat(tx, id))


@router.post("/chats/{id}/read")
async def mark_chat_read(tx: Writing, id: Id) -> Chat:
    await tx.execute("UPDATE chats SET unread = 0 WHERE id = $1 AND unread > 0", id)
    return await get_chat(tx, id)


@router.post("/chats/{id}/take-over")
async def take_over_chat(tx: Writing, id: Id) -> Chat:
    """Cancels the runs that are talking in it. Its messages start none until it is handed back."""
    chat, member = await find_chat(tx, id), await acting_member(tx)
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
