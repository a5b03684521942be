"""Moving a test project's clock, through each instant at which something is due."""

import asyncio
import time
from datetime import datetime, timedelta
from uuid import UUID

from rumbo.db.runtime import Row, Runtime
from rumbo.errors import Conflict
from rumbo.work.lanes import Lane, due_lanes_query, work_lane

_PATIENCE_SECONDS = 120
# A throttled connector is waited for if it will go on this soon.
_SHORT_HOLD = timedelta(seconds=5)


async def move_clock(runtime: Runtime, project_id: UUID, offset: timedelta) -> None:
    """Does the project's work itself, beside any workers, until its clock is `offset` ahead."""
    while True:
        next_due = await _finish_due_work(runtime, project_id)
        async with runtime.transaction(project_id) as tx:
            if not await tx.fetchval(_STEP, project_id, offset, next_due):
                return


async def _finish_due_work(runtime: Runtime, project_id: UUID) -> datetime | None:
    """Returns the instant at which more will be due."""
    idle_since = time.monotonic()
    while True:
        async with runtime.transaction(project_id, by_index=True) as tx:
            lanes = await tx.fetch(_pending_lanes())
        due = [Lane(*lane[:5]) for lane in lanes if _is_due(lane, tx.now)]
        worked = await asyncio.gather(*(work_lane(runtime, lane) for lane in due))
        if any(worked):
            idle_since = time.monotonic()
        elif all(result is None for result in worked):
            return min((lane["due_at"] for lane in lanes if lane["due_at"] > tx.now), default=None)
        elif time.monotonic() - idle_since > _PATIENCE_SECONDS:
            raise Conflict("The clock cannot move on: earlier work has not finished. Try again.")
        else:
            # A worker has it.
            await asyncio.sleep(0.01)


# The goal is an offset, not an instant: time spent on the way must not shorten the journey.
_STEP = """
UPDATE projects
SET clock_offset = greatest(clock_offset, least($2, $3::timestamptz - clock_timestamp()))
WHERE id = $1 AND clock_offset < $2
RETURNING true
"""


def _pending_lanes() -> str:
    lanes = due_lanes_query("lane.project_id = current_project()")
    return f"SELECT * FROM ({lanes}) lane WHERE due_at IS NOT NULL"


def _is_due(lane: Row, now: datetime) -> bool:
    held_until: datetime | None = lane["held_until"]
    return bool(lane["due_at"] <= now) and (held_until is None or held_until <= now + _SHORT_HOLD)
