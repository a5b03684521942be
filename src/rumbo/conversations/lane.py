"""A worker's job on a project's arrivals."""

import asyncio
from datetime import timedelta

from rumbo.conversations.incoming import LANE, Incoming
from rumbo.conversations.routing import take_in
from rumbo.db.runtime import UNAVAILABLE, Row, Runtime, Tx
from rumbo.logs import log
from rumbo.work.lanes import Lane, lane_kind

BATCH_SIZE = 500
_LOOK_AGAIN_SECONDS = 0.02
_AFTER_A_FAULT = timedelta(minutes=5)


@lane_kind(LANE, due="(SELECT min(due_at) FROM arrivals WHERE project_id = lane.project_id)")
async def _work(runtime: Runtime, lane: Lane) -> bool:
    try:
        claimed, left = await _take_batch(runtime, lane, careful=False)
    except UNAVAILABLE:
        raise
    except Exception:
        claimed, left = await _take_batch(runtime, lane, careful=True)
    if left:
        await asyncio.sleep(_LOOK_AGAIN_SECONDS)
    if left or claimed == BATCH_SIZE:
        await runtime.wake([lane.id])
    return claimed > left


async def _take_batch(runtime: Runtime, lane: Lane, careful: bool) -> tuple[int, int]:
    """How many arrivals it claimed, and how many of those it left for a moment later."""
    async with runtime.transaction(lane.project_id, by_index=True) as tx:
        # One batch of a project at a time keeps each chat in order, and makes one lead per sender.
        await tx.execute(
            "SELECT pg_advisory_xact_lock('arrivals'::regclass::int, hashtext($1))",
            lane.project_id.hex,
        )
        tx.now = await tx.fetchval(
            "SELECT clock_timestamp() + clock_offset FROM projects WHERE id = $1", lane.project_id
        )
        rows = await tx.fetch(
            "SELECT id, message FROM arrivals WHERE project_id = current_project() AND due_at <= $1"
            " ORDER BY id LIMIT $2",
            *(tx.now, BATCH_SIZE),
        )
        if careful:
            return len(rows), sum([await _take_alone(tx, row) for row in rows])
        return len(rows), await _take(tx, rows) if rows else 0


async def _take(tx: Tx, rows: list[Row]) -> int:
    ids = {Incoming.stored_as(message): id for id, message in rows}
    early = await take_in(tx, list(ids))
    await tx.execute(
        "DELETE FROM arrivals WHERE project_id = current_project() AND id = ANY($1)",
        [id for message, id in ids.items() if message not in early],
    )
    return len(early)


async def _take_alone(tx: Tx, row: Row) -> int:
    """A message that cannot be taken in stays stored, and holds up no other."""
    left = 0
    await tx.execute("SAVEPOINT arrival")
    try:
        left = await _take(tx, [row])
    except UNAVAILABLE:
        raise
    except Exception:
        log.exception("message set aside", arrival=row["id"])
        await tx.execute("ROLLBACK TO SAVEPOINT arrival")
        await tx.execute(
            "UPDATE arrivals SET due_at = $2 WHERE project_id = current_project() AND id = $1",
            *(row["id"], tx.now + _AFTER_A_FAULT),
        )
    await tx.execute("RELEASE SAVEPOINT arrival")
    return left
