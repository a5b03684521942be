"""A lane is a row that names some work. Waking it sends a worker to see what is due there."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

from rumbo.db.runtime import Runtime, Tx, retrying_deadlocks

Pool = Literal["urgent", "bulk", "urgent_sends", "bulk_sends", "chores"]

# How many jobs of each pool one worker runs at once. Kept apart, no kind starves another.
SLOTS = {
    "urgent": 4,
    "bulk": 1,
    "urgent_sends": 64,
    "bulk_sends": 32,
    "chores": 1,
    "upkeep": 1,
    "sweep": 1,
}

# How long a job keeps its slot before other lanes get a turn.
SLICE_SECONDS = 0.5


@dataclass(frozen=True, slots=True)
class Lane:
    id: int
    project_id: UUID
    kind: str
    pool: Pool
    key: str | None

    @property
    def urgent(self) -> bool:
        return self.pool.startswith("urgent")


class LaneBlocked(Exception):
    """Its work is due, but must wait until another lane has done some."""


# Does some of what is due, and says whether there was any. If it leaves some, it wakes the lane.
Work = Callable[[Runtime, Lane], Awaitable[bool]]


@dataclass(frozen=True, slots=True)
class LaneKind:
    work: Work
    due: str
    held_until: str


LANE_KINDS: dict[str, LaneKind] = {}


def lane_kind(
    name: str, due: str = "lane.due_at", held_until: str = "NULL::timestamptz"
) -> Callable[[Work], Work]:
    """Both are SQL about `lane`: when its earliest work is due, and until when it must wait."""

    def register(work: Work) -> Work:
        LANE_KINDS[name] = LaneKind(work, due, held_until)
        return work

    return register


def due_lanes_query(where: str) -> str:
    """Each open lane with its `due_at` and `held_until`, which go by its project's clock."""
    return " UNION ALL ".join(
        f"""(
        SELECT lane.id, lane.project_id, lane.kind, lane.pool, lane.key,
               {kind.due} AS due_at, {kind.held_until} AS held_until
        FROM lanes lane WHERE lane.open AND lane.kind = '{name}' AND {where} OFFSET 0
        )"""
        for name, kind in LANE_KINDS.items()
    )


async def open_lane(
    tx: Tx, kind: str, pool: Pool, key: str | None = None, due_at: datetime | None = None
) -> int:
    """A new lane, or the project's existing one of that kind and key."""
    lane: int = await tx.fetchval(
        """
        INSERT INTO lanes (kind, pool, key, due_at) VALUES ($1, $2, $3, $4)
        ON CONFLICT (project_id, kind, key) DO UPDATE SET open = true, due_at = $4
        RETURNING id
        """,
        *(kind, pool, key, due_at),
    )
    return lane


async def set_lane_open(tx: Tx, lane_id: int, is_open: bool) -> None:
    """The sweep passes over a closed lane."""
    await tx.execute("UPDATE lanes SET open = $2 WHERE id = $1", lane_id, is_open)
    if is_open:
        tx.to_wake.add(lane_id)


async def answer_wake_up(runtime: Runtime, project_id: UUID, lane_id: int) -> None:
    if row := await runtime.take_wake_up(project_id, lane_id):
        await work_lane(runtime, Lane(*row))


async def work_lane(runtime: Runtime, lane: Lane) -> bool | None:
    """Whether it did any work, or None if the lane is blocked."""
    try:
        return await retrying_deadlocks(lambda: LANE_KINDS[lane.kind].work(runtime, lane))
    except LaneBlocked:
        return None


async def work_in_steps(
    runtime: Runtime, lane: Lane, take_step: Callable[[Runtime, Lane], Awaitable[bool]]
) -> bool:
    """Whether there was a step to take. After a slice of time, other lanes get their turn."""
    deadline = time.monotonic() + SLICE_SECONDS
    worked = False
    while await take_step(runtime, lane):
        worked = True
        if time.monotonic() > deadline or runtime.stopping.is_set():
            await runtime.wake([lane.id])
            break
    return worked
