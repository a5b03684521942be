from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from rumbo.actions.send_template import (
    Component,
    LanguageCode,
    Parameter,
    TemplateName,
    template_payload,
)
from rumbo.conversations.routes import Chat, Reading, Writing, find_chat, mark_chat_read, may_reply
from rumbo.db.runtime import Row, Tx
from rumbo.delivery.deliveries import DELIVERY_COLUMNS, Delivery, load_contents
from rumbo.delivery.outbox import queue_messages
from rumbo.delivery.routes import Status
from rumbo.engine.chat import MAX_TEXT, WINDOW, fit
from rumbo.engine.messages import Send
from rumbo.engine.model import Json, Model, example
from rumbo.engine.run import ActionFailed
from rumbo.engine.templates import RenderError
from rumbo.errors import Conflict, Invalid
from rumbo.members.members import find_member
from rumbo.web.paging import Answer, Id, Limit, Page
from rumbo.web.routing import api_router
from rumbo.web.timelines import Before, Position

router = api_router("Chats")

_RANKS = {"in": 0, "out": 1}


class ChatButton(Answer):
    id: str
    title: str


class SentTemplate(Answer):
    name: str
    language: dict[str, str]
    components: list[dict[str, Any]] = []
    """As WhatsApp was given them."""


class ChatMessage(Answer):
    id: Id
    """Of a message that was sent, its delivery's."""
    direction: Literal["in", "out"]
    kind: str
    text: str
    header: str | None = None
    footer: str | None = None
    buttons: list[ChatButton] = []
    template: SentTemplate | None = None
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
    member: str | None = None
    """For a key: the email of the member in whose name it writes."""


class ChatParameter(Parameter):
    text: str | None = None  # type: ignore[assignment]
    payload: str | None = None  # type: ignore[assignment]
    link: str | None = None  # type: ignore[assignment]


class ChatComponent(Component):
    parameters: list[ChatParameter] = Field([], max_length=100)  # type: ignore[assignment]


class ChatTemplate(Model):
    """The fields of `comms.send_template`. Its values are taken as they are, not as Liquid."""

    model_config = example({"template_name": "hello_world", "language_code": "en_US"})

    template_name: TemplateName
    language_code: LanguageCode
    components: list[ChatComponent] = Field([], max_length=12)


@router.get("/chats/{id}/messages")
async def list_chat_messages(
    tx: Reading, id: Id, before: Before, limit: Limit = 100
) -> Page[ChatMessage]:
    """Both sides of the chat, newest first."""
    chat = await find_chat(tx, id)
    where = (chat["subscriber_id"], chat["connector_id"], limit + 1, *before)
    heard = await tx.fetch(
        f"""
        SELECT id, kind, text, media_id IS NOT NULL AS has_media, received_at AS created_at
        FROM chat_messages
        WHERE subscriber_id = $1 AND connector_id = $2 AND received_at <= $4
          AND (received_at, {_RANKS["in"]}, id) < ($4, $5, $6)
        ORDER BY received_at DESC, id DESC LIMIT $3
        """,
        *where,
    )
    said = await tx.fetch(
        f"""
        SELECT d.status, d.reason, {DELIVERY_COLUMNS} FROM deliveries d
        WHERE subscriber_id = $1 AND connector_id = $2 AND created_at <= $4 AND channel = $7
          AND (created_at, {_RANKS["out"]}, id) < ($4, $5, $6)
        ORDER BY created_at DESC, id DESC LIMIT $3
        """,
        *(*where, chat["channel"]),
    )
    messages = [*await _sent(tx, said), *(ChatMessage(direction="in", **row) for row in heard)]
    messages.sort(key=_position, reverse=True)
    page = messages[:limit]
    return Page(items=page, next=_position(page[-1]).cursor if len(messages) > limit else None)


def _position(message: ChatMessage) -> Position:
    return Position(message.created_at, _RANKS[message.direction], message.id)


async def _sent(tx: Tx, rows: list[Row]) -> list[ChatMessage]:
    deliveries = [Delivery(*row[2:]) for row in rows]
    contents = await load_contents(tx, deliveries)
    messages = []
    for row, delivery in zip(rows, deliveries, strict=True):
        try:
            parts = delivery.message(contents).parts
        except RenderError:
            parts = {}
        kind = "template" if "template" in parts else "text"
        shown = {"direction": "out", "kind": kind, "text": parts.get("body", "")}
        messages.append(ChatMessage.model_validate({**parts, **row, **shown}))
    return messages


@router.post("/chats/{id}/messages", status_code=202)
async def reply_in_chat(tx: Writing, id: Id, reply: ChatReply) -> Chat:
    """Queues a text to the contact. Workflows go on unless the chat is taken over."""
    chat = await _chat_to_write_in(tx, id)
    if not may_reply(tx, chat):
        raise Conflict(
            "The contact has not written in the last 24 hours, so WhatsApp takes only a template."
        )
    if len(reply.text) > (limit := MAX_TEXT[chat["channel"]]):
        raise Invalid.at("text", f"A message has at most {limit:,} characters.")
    payload = {"body": reply.text, "is_reply": True}
    if reply.member and tx.actor.type == "key":
        payload["author"] = (await find_member(tx, reply.member)).name
    return await _queue(tx, chat, payload, transactional=True)


@router.post("/chats/{id}/templates", status_code=202)
async def send_template_in_chat(tx: Writing, id: Id, template: ChatTemplate) -> Chat:
    """Queues an approved template, which needs no open window. Opt-outs hold it back."""
    chat = await _chat_to_write_in(tx, id)
    if chat["channel"] != "whatsapp":
        raise Conflict("Only a WhatsApp chat takes templates.")
    try:
        payload = template_payload(
            template.template_name, template.language_code, [*template.components], fit
        )
    except ActionFailed as failure:
        raise Invalid.at("components", str(failure)) from None
    return await _queue(tx, chat, payload, transactional=False)


async def _chat_to_write_in(tx: Tx, id: int) -> Row:
    chat = await find_chat(tx, id)
    if chat["connector_type"] is None:
        raise Conflict("The connector of this chat has been deleted.")
    return chat


async def _queue(tx: Tx, chat: Row, payload: Json, transactional: bool) -> Chat:
    message = Send(
        *(chat["channel"], chat["connector_id"], chat["address"]),
        payload={"author": tx.actor.name, **payload},
        transactional=transactional,
        lifetime=WINDOW,
        subscriber_id=chat["subscriber_id"],
    )
    await queue_messages(tx, [(None, message)])
    return await mark_chat_read(tx, chat["chat_id"])
