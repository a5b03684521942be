"""Addresses that are not written to, whichever subscriber has them."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from rumbo.consent.opt_outs import IN_USE
from rumbo.db.runtime import Tx
from rumbo.delivery.outcomes import Result, deliveries_finished, storable
from rumbo.hooks import Hook
from rumbo.projects.projects import note_use
from rumbo.providers.base import Rejected

# Only `unsubscribed`, the opt-out of an address that no subscriber has, lets transactional through.
Reason = Literal["bounce", "complaint", "stop", "manual", "unsubscribed"]
_WHEN_DEAD: dict[str, Reason] = {"email": "bounce", "sms": "stop"}


class Suppressed(NamedTuple):
    channel: str
    address: str
    reason: Reason
    detail: str | None = None


addresses_suppressed: Hook[[Tx, Sequence[Suppressed]], None] = Hook()
"""Gets those that are new."""


async def suppress(tx: Tx, addresses: Iterable[Suppressed]) -> None:
    """An address keeps its first reason, unless that one let transactional messages through."""
    unique = {(one.channel, one.address.lower()): one for one in addresses}
    rows = await tx.write(
        """
        INSERT INTO suppressions AS s (channel, address, reason, detail, created_at)
        SELECT *, $5 FROM unnest($1::text[], $2::text[], $3::text[], $4::text[])
        ON CONFLICT (project_id, address, channel) DO UPDATE
        SET reason = excluded.reason, detail = excluded.detail, created_at = $5
        WHERE s.reason = 'unsubscribed' AND excluded.reason <> 'unsubscribed'
        RETURNING channel, address, reason, detail
        """,
        [(*key, one.reason, storable(one.detail)) for key, one in sorted(unique.items())],
        tx.now,
    )
    if rows:
        await note_use(tx, [IN_USE])
        await addresses_suppressed(tx, [Suppressed(*row) for row in rows])


async def lift(tx: Tx, addresses: Iterable[tuple[str, str]], only: Reason | None = None) -> None:
    """Takes pairs of channel and address."""
    await tx.write(
        """
        DELETE FROM suppressions s USING unnest($1::text[], $2::text[]) AS given (channel, address)
        WHERE s.project_id = current_project() AND s.address = given.address
          AND s.channel = given.channel AND s.reason = coalesce($3, s.reason)
        """,
        [(channel, address.lower()) for channel, address in addresses],
        only,
    )


@deliveries_finished.listen
async def _suppress_dead_addresses(tx: Tx, results: Sequence[Result]) -> None:
    await suppress(
        tx,
        (
            Suppressed(channel, str(result.delivery.address), _WHEN_DEAD[channel], result.reason)
            for result in results
            if type(result.answer) is Rejected
            and result.answer.dead_address
            and (channel := result.delivery.channel) in _WHEN_DEAD
        ),
    )
