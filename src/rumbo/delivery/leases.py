"""A worker's share of a connector: its connections, its rate and the deliveries it has claimed.

The limits live in the connector's row, so they hold over all workers together. Leases and rates
follow the real clock; holds follow the project's.
"""

import math
import time
from dataclasses import dataclass
from datetime import timedelta
from itertools import accumulate

from rumbo.db.runtime import Runtime, Tx, by_key
from rumbo.delivery.connectors import find_lanes, lane_keys, provider_of
from rumbo.delivery.deliveries import DELIVERY_COLUMNS, Delivery
from rumbo.delivery.outcomes import storable
from rumbo.delivery.parcels import Parcel, claim_rest_of_batches
from rumbo.providers.base import Broken, Provider, Throttled
from rumbo.work.lanes import Lane
from rumbo.work.sweep import every

LEASE_SECONDS = 20.0
_MOST_CONNECTIONS = 50
_LARGEST_CLAIM = 500
# Sends are booked this far ahead at most, which is the longest an urgent one waits for the rate.
_BOOKING_SECONDS = 0.2
_FIRST_HOLD = {Throttled: 1, Broken: 10}
_LONGEST_HOLD = {Throttled: 30, Broken: 300}

_WAITING = "lane_id = $1 AND due_at <= $2 AND lease_id IS NULL"
_CLAIM = f"""
UPDATE deliveries d SET lease_id = $4
FROM unnest(ARRAY(
    SELECT id FROM deliveries WHERE {_WAITING} ORDER BY due_at LIMIT $3
    FOR NO KEY UPDATE SKIP LOCKED
)) AS claimed (id)
WHERE {by_key("d", "claimed.id")}
RETURNING {DELIVERY_COLUMNS}
"""


@dataclass
class Lease:
    id: int
    connector_id: int
    revision: int
    provider: Provider
    connections: int
    lanes: list[int]
    """Where it claims from. A bulk lease serves urgent messages first."""
    troubled: bool
    valid_until: float = 0
    """By this process's monotonic clock."""

    async def renew(self, tx: Tx) -> bool:
        """Whether to go on: the lease stands, and the connector is neither changed nor held."""
        asked_at = time.monotonic()
        usable = await tx.fetchval(
            """
            UPDATE leases SET expires_at = clock_timestamp() + $2 * interval '1 s' WHERE id = $1
            RETURNING EXISTS (SELECT FROM connectors WHERE id = connector_id AND revision = $3
                                                       AND coalesce(held_until <= $4, true))
            """,
            *(self.id, LEASE_SECONDS, self.revision, tx.now),
        )
        self.valid_until = 0 if usable is None else asked_at + LEASE_SECONDS
        return bool(usable)

    @property
    def largest_claim(self) -> int:
        """In parcels: what its rate lets through in a moment."""
        most = _LARGEST_CLAIM // self.provider.batch_size
        seconds = self.provider.seconds_for(self.provider.batch_size)
        return min(most, math.ceil(_BOOKING_SECONDS / seconds)) if seconds else most

    async def claim(self, tx: Tx, parcels: int) -> list[Delivery]:
        most = parcels * self.provider.batch_size
        if rate := self.provider.rate_per_second:
            most = min(most, math.ceil(rate * _BOOKING_SECONDS))
        if self.provider.batch_size > 1:
            # One at a time, or two workers could each take half of a batch that is due again.
            query = "SELECT FROM connectors WHERE id = $1 FOR NO KEY UPDATE"
            await tx.execute(query, self.connector_id)
        claimed: list[Delivery] = []
        for lane in self.lanes:
            if len(claimed) < most:
                rows = await tx.fetch(_CLAIM, lane, tx.now, most - len(claimed), self.id)
                claimed += [Delivery(*row) for row in sorted(rows, key=lambda row: row[0])]
        return claimed + await claim_rest_of_batches(tx, self.id, claimed)

    async def book(self, tx: Tx, parcels: list[Parcel]) -> list[float]:
        """The monotonic times at which they may leave, evenly spaced."""
        if not parcels or not self.provider.seconds_for(1):
            return [0.0] * len(parcels)
        seconds = [self.provider.seconds_for(len(parcel)) for parcel in parcels]
        wait: float = await tx.fetchval(
            """
            UPDATE connectors
            SET booked_until = greatest(booked_until, extract(epoch FROM clock_timestamp())) + $2
            WHERE id = $1 RETURNING booked_until - $2 - extract(epoch FROM clock_timestamp())
            """,
            *(self.connector_id, sum(seconds)),
        )
        return list(accumulate(seconds[:-1], initial=time.monotonic() + wait))

    async def hold(self, tx: Tx, answer: Throttled | Broken) -> None:
        await _hold(tx, self.connector_id, answer, self.revision)

    async def clear_trouble(self, tx: Tx) -> None:
        await tx.execute(
            "UPDATE connectors SET status = 'ok', error = NULL, strikes = 0"
            " WHERE id = $1 AND coalesce(held_until <= $2, true)",
            *(self.connector_id, tx.now),
        )

    async def release(self, tx: Tx, unsent: list[int]) -> None:
        """Gives back deliveries that it never tried."""
        await tx.execute(
            "UPDATE deliveries SET lease_id = NULL"
            " WHERE project_id = current_project() AND id = ANY($1) AND lease_id = $2",
            *(unsent, self.id),
        )

    async def end(self, tx: Tx, may_hold_claims: bool) -> None:
        if may_hold_claims:
            await tx.execute(
                "UPDATE deliveries SET lease_id = NULL"
                " WHERE lane_id = ANY($1) AND due_at IS NOT NULL AND lease_id = $2",
                *(self.lanes, self.id),
            )
        # Under the lock, a job that found no free connection has its rows seen here.
        held = await tx.fetchval(
            "SELECT held_until > $2 FROM connectors WHERE id = $1 FOR NO KEY UPDATE",
            *(self.connector_id, tx.now),
        )
        await tx.execute("DELETE FROM leases WHERE id = $1", self.id)
        for lane in () if held else (await find_lanes(tx, {self.connector_id})).values():
            if await _has_waiting(tx, lane):
                tx.to_wake.add(lane)


async def take_lease(tx: Tx, lane: Lane) -> Lease | None:
    """None if there is nothing to send, or no connection to send it on."""
    if not await _has_waiting(tx, lane.id):
        return None
    connector_id = int(str(lane.key).split()[0])
    connector = await tx.one(
        "such connector", "SELECT * FROM connectors WHERE id = $1 FOR NO KEY UPDATE", connector_id
    )
    if connector["held_until"] and connector["held_until"] > tx.now:
        return None
    provider = provider_of(tx, connector)
    if provider is None:
        reason = "Its settings were encrypted with another RUMBO_SECRET_KEY. Restore that key."
        await _hold(tx, connector_id, Broken(reason), connector["revision"])
        return None

    limit = provider.connections
    reserve = 0 if lane.urgent or limit < 4 else math.ceil(limit / 10)
    # Half at most, so that a second worker can join in. After trouble, one message tests the way.
    share = min(math.ceil((limit - reserve) / 2), _MOST_CONNECTIONS)
    troubled = connector["status"] != "ok"
    row = await tx.fetchrow(
        """
        INSERT INTO leases (connector_id, connections, expires_at)
        SELECT $1, least($2, free), now() + $4 * interval '1 s'
        FROM (SELECT $3 - coalesce(sum(connections), 0) AS free
              FROM leases WHERE connector_id = $1) others
        WHERE free > 0
        RETURNING id, connections
        """,
        *(connector_id, share, 1 if troubled else limit - reserve, LEASE_SECONDS),
    )
    if row is None:
        return None
    lanes = [lane.id]
    if not lane.urgent:
        lanes.insert(0, (await find_lanes(tx, {connector_id}))[connector_id, True])
    return Lease(row[0], connector_id, connector["revision"], provider, row[1], lanes, troubled)


async def _has_waiting(tx: Tx, lane_id: int) -> bool:
    return bool(
        await tx.fetchval(f"SELECT true FROM deliveries WHERE {_WAITING} LIMIT 1", lane_id, tx.now)
    )


async def _hold(tx: Tx, connector_id: int, answer: Throttled | Broken, revision: int) -> None:
    """For as long as the provider says, or else for twice as long as the last time."""
    kind = type(answer)
    await tx.execute(
        """
        UPDATE connectors
        SET status = $2, error = $3, strikes = least(strikes + 1, 20),
            held_until = $4::timestamptz
                         + coalesce($5, least($6 * 2 ^ strikes, $7) * interval '1 s')
        WHERE id = $1 AND revision = $8 AND coalesce(held_until <= $4, true)
        """,
        *(connector_id, kind.__name__.lower(), storable(answer.reason), tx.now),
        (answer.after and max(answer.after, timedelta(seconds=0.1))) or None,
        *(_FIRST_HOLD[kind], _LONGEST_HOLD[kind], revision),
    )


@every(2)
async def reclaim_leases(runtime: Runtime) -> None:
    """Frees what a dead or frozen worker had claimed. It may have sent any of it."""
    async with runtime.across_projects() as db:
        for lease_id, project_id, connector_id in await db.fetch(
            "DELETE FROM leases WHERE expires_at < now() RETURNING id, project_id, connector_id"
        ):
            await db.execute(
                """
                UPDATE deliveries SET lease_id = NULL, may_have_repeated = true
                WHERE due_at IS NOT NULL AND lease_id = $1 AND lane_id = ANY(ARRAY(
                    SELECT id FROM lanes WHERE project_id = $2 AND kind = 'sends' AND key = ANY($3)
                ))
                """,
                *(lease_id, project_id, lane_keys(connector_id)),
            )
