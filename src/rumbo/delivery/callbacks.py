"""Handing a provider's notices, once each, to the features that want them."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import timedelta
from hashlib import blake2b
from typing import Any, TypeVar
from uuid import UUID

from rumbo.db.runtime import Row, Tx
from rumbo.delivery.statuses import apply_updates
from rumbo.providers.callbacks import Notice, StatusUpdate
from rumbo.work.sweep import expire_rows

N = TypeVar("N", bound=Notice)
Hearer = Callable[[Tx, Row, list[N]], Awaitable[None]]

_HEARERS: list[tuple[type[Notice], Hearer[Any]]] = []

# Providers repeat a callback for a week at most.
expire_rows("callbacks_seen", after=timedelta(days=30))
expire_rows("early_updates", after=timedelta(days=1))


def hears(kind: type[N]) -> Callable[[Hearer[N]], Hearer[N]]:
    """Registers a function that gets a callback's connector and its new notices of this type."""

    def register(hearer: Hearer[N]) -> Hearer[N]:
        _HEARERS.append((kind, hearer))
        return hearer

    return register


async def take_notices(tx: Tx, connector: Row, notices: Sequence[Notice]) -> None:
    notices = await unseen(tx, connector["id"], notices)
    await apply_updates(tx, connector["id"], [n for n in notices if isinstance(n, StatusUpdate)])
    for kind, hearer in _HEARERS:
        if wanted := [notice for notice in notices if isinstance(notice, kind)]:
            await hearer(tx, connector, wanted)


async def unseen(tx: Tx, connector_id: int, notices: Sequence[Notice]) -> list[Notice]:
    """A twin that arrives at the same instant waits here for this transaction to end."""
    digests = [
        notice.key and UUID(bytes=blake2b(notice.key.encode(), digest_size=16).digest())
        for notice in notices
    ]
    rows = await tx.write(
        "INSERT INTO callbacks_seen (digest, connector_id) SELECT unnest($1::uuid[]), $2"
        " ON CONFLICT DO NOTHING RETURNING digest",
        sorted((digest,) for digest in digests if digest),
        connector_id,
    )
    new = {digest for (digest,) in rows}
    first = []
    for notice, digest in zip(notices, digests, strict=True):
        if not digest or digest in new:
            new.discard(digest)
            first.append(notice)
    return first
