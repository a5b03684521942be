"""Finding out whether a connector works, before a message depends on it."""

import asyncio
import secrets
from datetime import UTC, datetime
from uuid import uuid4

from rumbo.providers.base import Broken, Message, Outcome, Provider, Sent
from rumbo.providers.network import Network, Unreachable

_SECONDS = 20


async def check_provider(
    provider: Provider, network: Network, to: str | None, may_send: bool
) -> tuple[Outcome | None, bool]:
    """The outcome, or None if only sending could tell; and whether a message was tried."""
    try:
        async with asyncio.timeout(_SECONDS):
            checked = await provider.check(network)
            if not (may_send and provider.sample and isinstance(checked, Sent | None)):
                return checked, False
            # Beyond the ids of deliveries, so that a callback about it matches none.
            id = 2**62 + secrets.randbits(48)
            message = Message(id, to, provider.sample, datetime.now(UTC))
            if provider.batch_size > 1:
                async with provider.open_batches(network) as send_batch:
                    return (await send_batch(uuid4(), [message]))[0], True
            async with provider.open(network) as send:
                return await send(message), True
    except Unreachable as error:
        return Broken(str(error)), False
    except TimeoutError:
        return Broken(f"There was no answer within {_SECONDS} seconds."), False
