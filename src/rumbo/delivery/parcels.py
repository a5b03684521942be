"""What goes to a provider in one request: a single delivery or, where it takes them, a batch.

A batch's id is its idempotency key. It is stored before the first try, so a retry or another
worker sends the same request. A batch may lose members, to an opt-out say, but never gains any.
"""

from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from uuid import uuid4

from rumbo.db.runtime import Tx, by_key
from rumbo.delivery.deliveries import DELIVERY_COLUMNS, Delivery
from rumbo.engine.templates import RenderError
from rumbo.logs import log
from rumbo.providers.base import Broken, Message, Outcome, Provider, Rejected, Retry
from rumbo.providers.network import Network

Parcel = list[Delivery]
Answers = list[tuple[Delivery, Outcome]]
Courier = Callable[[Parcel], Awaitable[Answers]]

_UNSENT_OF = "d.batch = ANY($1) AND d.status IN ('pending', 'failed', 'dead')"


async def claim_rest_of_batches(tx: Tx, lease_id: int, claimed: list[Delivery]) -> list[Delivery]:
    batches = list({delivery.batch for delivery in claimed} - {None})
    if not batches:
        return []
    rows = await tx.fetch(
        f"UPDATE deliveries d SET lease_id = $2 WHERE {_UNSENT_OF}"
        f" AND d.lease_id IS NULL AND d.due_at IS NOT NULL RETURNING {DELIVERY_COLUMNS}",
        *(batches, lease_id),
    )
    return [Delivery(*row) for row in rows]


async def pack(tx: Tx, deliveries: list[Delivery], size: int) -> list[Parcel]:
    if size == 1:
        return [[delivery] for delivery in deliveries]
    batches = defaultdict(list)
    for delivery in sorted(deliveries, key=lambda delivery: delivery.id):
        batches[delivery.batch].append(delivery)
    loose = batches.pop(None, [])
    if batches:
        # Sent later under the same key, those who stay behind would pass for having gone now.
        await tx.execute(
            f"UPDATE deliveries d SET batch = NULL WHERE {_UNSENT_OF} AND d.id <> ALL($2)",
            *(list(batches), [delivery.id for delivery in deliveries]),
        )
    for first in range(0, len(loose), size):
        batch = uuid4()
        batches[batch] = loose[first : first + size]
        for delivery in batches[batch]:
            delivery.batch = batch
    await tx.write(
        "UPDATE deliveries d SET batch = new.batch"
        f" FROM unnest($1::bigint[], $2::uuid[]) AS new (id, batch) WHERE {by_key('d', 'new.id')}",
        [(delivery.id, delivery.batch) for delivery in loose],
    )
    return list(batches.values())


async def unpack_refused(tx: Tx, answers: Answers) -> None:
    """What surely did not go leaves its batch: it will be sent again only once it has changed."""
    await tx.write(
        "UPDATE deliveries d SET batch = NULL"
        " FROM unnest($1::bigint[], $2::bool[]) AS new (id, rejected)"
        f" WHERE {by_key('d', 'new.id')} AND (new.rejected OR NOT d.may_have_repeated)",
        [
            (delivery.id, type(answer) is Rejected)
            for delivery, answer in answers
            if delivery.batch and isinstance(answer, Rejected | Broken)
        ],
    )


@asynccontextmanager
async def open_courier(
    provider: Provider, network: Network, write: Callable[[Delivery], Message]
) -> AsyncIterator[Courier]:
    """Gives a function that writes a parcel's messages and sends them. It raises no errors."""

    async def carry_one(parcel: Parcel) -> Answers:
        [delivery] = parcel
        try:
            return [(delivery, await send_one(write(delivery)))]
        except Exception as error:
            return _failed(parcel, error)

    async def carry_batch(parcel: Parcel) -> Answers:
        unwritten: Answers = []
        written, messages = [], []
        for delivery in parcel:
            try:
                messages.append(write(delivery))
                written.append(delivery)
            except RenderError as error:
                unwritten += _failed([delivery], error)
            except Exception as error:
                return _failed(parcel, error)
        batch = parcel[0].batch
        try:
            outcomes = await send_batch(batch, messages) if batch and messages else []
            return unwritten + list(zip(written, outcomes, strict=True))
        except Exception as error:
            return unwritten + _failed(written, error)

    if provider.batch_size == 1:
        async with provider.open(network) as send_one:
            yield carry_one
    else:
        async with provider.open_batches(network) as send_batch:
            yield carry_batch


def _failed(deliveries: Sequence[Delivery], error: Exception) -> Answers:
    outcome: Outcome
    if isinstance(error, RenderError):
        outcome = Rejected(str(error))
    else:
        log.error("provider failed", delivery=deliveries[0].id, exc_info=error)
        outcome = Retry(f"Unexpected {type(error).__name__}.", may_have_arrived=True)
    return [(delivery, outcome) for delivery in deliveries]
