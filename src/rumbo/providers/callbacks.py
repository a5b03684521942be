"""What a provider tells Rumbo of its own accord, and the notices that its file makes of that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from rumbo.engine.model import Json

# In the order that a delivery may move through them. Mail can bounce after its server took it.
ReportedStatus = Literal["sent", "dead", "delivered", "bounced", "read"]


@dataclass(frozen=True, slots=True)
class Callback:
    """A request to a connector's `inbound_url`."""

    method: str
    url: str
    """As the provider called it, whatever proxy it came through."""
    query: Mapping[str, str]
    headers: Mapping[str, str]
    body: bytes


@dataclass(kw_only=True)
class Notice:
    key: str | None = None
    """A connector's notices with the same key take effect once."""


@dataclass(kw_only=True)
class StatusUpdate(Notice):
    status: ReportedStatus
    provider_id: str | None = None
    delivery_id: int | None = None
    """Where the provider echoes it. It settles a send whose own answer never came."""
    reason: str | None = None
    is_passing: bool = False
    """Of a failure: the message did not arrive, and another try may work."""
    result: Json | None = None
    """Stands in for `Sent.result` if this comes before the send's own answer."""


@dataclass(kw_only=True)
class InboundMessage(Notice):
    sender: str | None
    text: str
    provider_id: str
    sent_at: datetime | None = None
    media: list[Json] = field(default_factory=list)


@dataclass(kw_only=True)
class AddressConsent(Notice):
    """Whoever has this address does or does not want marketing on the connector's channel."""

    address: str
    subscribed: bool


@dataclass(kw_only=True)
class Suppression(Notice):
    """Nothing at all should go to this address or, if `lifted`, that no longer holds."""

    address: str
    reason: Literal["bounce", "complaint", "stop"]
    detail: str | None = None
    lifted: bool = False


@dataclass(frozen=True, slots=True)
class Receipt:
    """What a callback held, and what to answer once that is stored."""

    notices: Sequence[Notice] = ()
    body: str = ""
    content_type: str = "text/plain"


def delivery_id_in(echoed: object) -> int | None:
    """Other programs may share the account, and have anything echoed."""
    text = str(echoed)
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else None
