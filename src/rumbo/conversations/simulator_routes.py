import secrets
from typing import Annotated

from pydantic import Field

from rumbo.audience.matching import find_by_phone
from rumbo.audience.profiles import Phone
from rumbo.conversations.incoming import receive
from rumbo.conversations.routes import Chat, Reading, Writing, get_chat
from rumbo.db.runtime import Row, Tx
from rumbo.delivery.connectors import connector_with_key
from rumbo.engine.chat import MAX_TEXT
from rumbo.engine.messages import CAPTURE
from rumbo.engine.model import Model, Name, example
from rumbo.errors import Conflict
from rumbo.providers.whatsapp_webhooks import WhatsAppMessage
from rumbo.web.paging import Answer
from rumbo.web.routing import api_router

router = api_router("Chats")


class SimulatedMessage(Model):
    model_config = example({"phone": "+50255550101", "name": "Ana", "text": "Hola"})

    phone: Phone
    name: Name | None = None
    text: str = Field("", max_length=MAX_TEXT["whatsapp"])
    """What the contact writes, or the title of the button that they tap."""
    button_id: Annotated[str, Field(max_length=256)] | None = None
    replying_to: Annotated[str, Field(max_length=256)] | None = None
    """The id of the message that has the button."""


class SimulatedChat(Answer):
    chat: Chat | None


async def _capture(tx: Tx) -> Row:
    if connector := await connector_with_key(tx, CAPTURE):
        return connector
    raise Conflict("Only a test project has a chat simulator.")


@router.post("/simulator/messages", status_code=202)
async def simulate_message(tx: Writing, message: SimulatedMessage) -> None:
    """Plays a contact who writes by WhatsApp. The answers are captured, not sent."""
    notice = WhatsAppMessage(
        provider_id=f"simulated.{secrets.token_hex(8)}",
        sender=message.phone,
        kind="button" if message.button_id else "text",
        **message.model_dump(exclude={"phone"}),
    )
    await receive(tx, await _capture(tx), [notice])


@router.get("/simulator/chat")
async def get_simulated_chat(tx: Reading, phone: Phone) -> SimulatedChat:
    """The chat of the contact with this number, once they have written."""
    chat_id = await tx.fetchval(
        "SELECT id FROM chats WHERE subscriber_id = ANY($1) AND connector_id = $2"
        " ORDER BY last_message_id DESC LIMIT 1",
        *(list((await find_by_phone(tx, [phone]))[phone]), (await _capture(tx))["id"]),
    )
    return SimulatedChat(chat=chat_id and await get_chat(tx, chat_id))
