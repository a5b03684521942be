from collections.abc import Callable
from typing import Literal

from fastapi import Request

from rumbo.audience.phones import clean_phone
from rumbo.delivery.checking import check_provider
from rumbo.delivery.connector_routes import Writing
from rumbo.delivery.connectors import find_connector, provider_of
from rumbo.engine.model import Model, Name, example
from rumbo.engine.subscriber import clean_email
from rumbo.errors import Conflict, Invalid
from rumbo.providers.base import Sent
from rumbo.web.paging import Answer
from rumbo.web.routing import api_router, commit_early

router = api_router("Connectors")

_ADDRESSES: dict[str, Callable[[str], str]] = {
    "email": clean_email,
    "sms": clean_phone,
    "whatsapp": clean_phone,
}


class Trial(Model):
    model_config = example({"to": "ana@example.com"})

    to: Name | None = None
    """Sends a test message to this address or phone."""


class Verdict(Answer):
    result: Literal["sent", "connected", "failed", "unknown"]
    """`unknown` is for a provider that tells nothing until it is given a message."""
    reason: str | None = None
    """What went wrong, and what to change."""
    response: str | None = None


@router.post("/connectors/{key}/test")
async def test_connector(
    request: Request, tx: Writing, key: str, trial: Trial | None = None
) -> Verdict:
    """Tries the saved settings at once, past the outbox.

    A connector with no recipients of its own, such as a webhook, is always sent a test message.
    """
    provider = provider_of(tx, await find_connector(tx, key))
    if provider is None:
        raise Conflict("Its settings were encrypted with another master key. Save them again.")
    to, clean = trial and trial.to, _ADDRESSES.get(provider.channel)
    if to and not (clean and provider.sample):
        raise Invalid.at("to", "This connector cannot send a test message to an address.")
    try:
        address = clean(to) if to and clean else None
    except ValueError as error:
        raise Invalid.at("to", str(error)) from None
    await commit_early(request)
    may_send = bool(address or not clean)
    outcome, sent = await check_provider(provider, tx.runtime.network, address, may_send)
    if outcome is None:
        return Verdict(result="unknown")
    if isinstance(outcome, Sent):
        return Verdict(result="sent" if sent else "connected")
    return Verdict(result="failed", reason=outcome.reason, response=outcome.response)
