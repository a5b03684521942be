"""A message from a contact. A webhook only stores it; workers take it from there, in batches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from rumbo.db.runtime import Row, Tx, dumps
from rumbo.delivery.callbacks import hears
from rumbo.delivery.outcomes import storable
from rumbo.engine.model import Json
from rumbo.hooks import Hook
from rumbo.providers.callbacks import InboundMessage
from rumbo.providers.whatsapp_webhooks import WhatsAppMessage
from rumbo.work.lanes import open_lane

LANE = "chats"

# These are shown in the chat, but neither answer a question nor start a workflow.
_ASIDES = {
    *("reaction", "system", "edit", "revoke"),
    *("stop", "start", "marketing_stop", "marketing_resume"),
}
_LONGEST_TEXT = 10_000
_WHATSAPP_FIELDS = (
    "kind",
    "user_id",
    "button_id",
    "replying_to",
    "media_id",
    "new_phone",
    "new_user_id",
)


@dataclass(kw_only=True, eq=False)
class Incoming:
    connector_id: int
    connector: str
    channel: str
    message_id: str
    phone: str | None
    """As the provider spells it."""
    user_id: str | None = None
    name: str | None = None
    kind: str = "text"
    text: str
    button_id: str | None = None
    replying_to: str | None = None
    """The provider's id of the message that it quotes, or whose button was tapped."""
    media_id: str | None = None
    new_phone: str | None = None
    new_user_id: str | None = None
    sent_at: datetime
    received_at: datetime
    """Both by the project's clock."""
    subscriber_id: int = 0
    """Set once the sender has been identified."""

    @classmethod
    def stored_as(cls, fields: Json) -> "Incoming":
        times: Json = {
            name: datetime.fromisoformat(fields[name]) for name in ("sent_at", "received_at")
        }
        return cls(**fields | times)

    @property
    def address(self) -> str:
        return self.new_phone or self.phone or self.new_user_id or self.user_id or ""

    @property
    def is_aside(self) -> bool:
        return self.kind in _ASIDES


intercepted: Hook[[Tx, Sequence[Incoming]], Iterable[Incoming]] = Hook()
"""A listener returns the messages that it has taken. No subscriber, chat or run comes of those."""


@hears(InboundMessage)
async def receive(tx: Tx, connector: Row, notices: list[InboundMessage]) -> None:
    # Providers go by the real clock, and a test project's may be ahead of it.
    ahead = timedelta()
    if tx.project.is_test:
        ahead = await tx.fetchval("SELECT clock_offset FROM projects WHERE id = $1", tx.project.id)
    messages = []
    for position, notice in enumerate(notices):
        fields: Json = {"kind": "media" if notice.media else "text"}
        if isinstance(notice, WhatsAppMessage):
            fields = {name: storable(getattr(notice, name)) for name in _WHATSAPP_FIELDS}
            fields["name"] = storable(notice.name and notice.name[:500])
        message = Incoming(
            connector_id=connector["id"],
            connector=connector["key"],
            channel="whatsapp" if isinstance(notice, WhatsAppMessage) else connector["channel"],
            message_id=storable(notice.provider_id) or "",
            phone=notice.sender,
            text=storable(notice.text[:_LONGEST_TEXT]) or "",
            sent_at=min(notice.sent_at, tx.now - ahead) + ahead if notice.sent_at else tx.now,
            # Apart, so that a chat can be paged by time.
            received_at=tx.now + timedelta(microseconds=position),
            **fields,
        )
        if message.address:
            messages.append((dumps(message),))
    lanes = await tx.write(
        """
        WITH stored AS (INSERT INTO arrivals (message, due_at) SELECT unnest($1::text[])::json, $2)
        SELECT id FROM lanes WHERE project_id = current_project() AND kind = $3 AND key = $3
        """,
        *(messages, tx.now, LANE),
    )
    tx.to_wake.add(lanes[0]["id"] if lanes else await open_lane(tx, LANE, "urgent", LANE))
