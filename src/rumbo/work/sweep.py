"""Each second: fire the timers that are due, and repair whatever a crash has left."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta

from rumbo.db.runtime import Runtime
from rumbo.db.waking import queue
from rumbo.work.lanes import SLOTS, due_lanes_query

Upkeep = Callable[[Runtime], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class Periodic:
    seconds: int
    work: Upkeep


PERIODIC: dict[str, Periodic] = {}
_LIFETIMES: dict[str, timedelta] = {}
_EXPIRED_AT_ONCE = 50_000


def every(seconds: int) -> Callable[[Upkeep], Upkeep]:
    """Upkeep across all projects. One worker does it, and a missed turn does no harm."""

    def register(work: Upkeep) -> Upkeep:
        PERIODIC[f"{work.__module__}.{work.__name__}"] = Periodic(seconds, work)
        return work

    return register


def expire_rows(table: str, after: timedelta) -> None:
    """For bookkeeping, by the real clock. The table needs an index on `created_at`."""
    _LIFETIMES[table] = after


async def schedule_sweep(runtime: Runtime) -> None:
    """Sweeps hand on to each other, as PgQueuer's cron cannot tick each second.

    Every worker starts such a chain; the key of the coming second merges them into one.
    """
    async with runtime.pool.acquire() as db:
        now: float = await db.fetchval("SELECT extract(epoch FROM clock_timestamp())::float8")
        second = int(now) + 1
        upkeep = [name for name, periodic in PERIODIC.items() if second % periodic.seconds == 0]
        await queue(db).enqueue(
            ["sweep", *["upkeep"] * len(upkeep)],
            [None, *(name.encode() for name in upkeep)],
            [2, *[0] * len(upkeep)],
            [timedelta(seconds=second - now + 0.002)] * (len(upkeep) + 1),
            [f"{name} {second}" for name in ("sweep", *upkeep)],
            on_conflict="skip",
        )


async def sweep(runtime: Runtime) -> None:
    await schedule_sweep(runtime)
    async with runtime.across_projects(by_index=True) as db:
        due = await db.fetch(f"""
            SELECT lane.id FROM ({due_lanes_query("true")}) lane
            WHERE lane.due_at IS NOT NULL AND greatest(lane.due_at, lane.held_until)
               <= (SELECT now() + clock_offset FROM projects WHERE id = lane.project_id)
        """)
    await runtime.wake(lane for (lane,) in due)


@every(60)
async def forget_expired_rows(runtime: Runtime) -> None:
    for table, lifetime in _LIFETIMES.items():
        while not runtime.stopping.is_set():
            async with runtime.across_projects() as db:
                status = await db.execute(
                    f"DELETE FROM {table} WHERE ctid = ANY(ARRAY(SELECT ctid FROM {table}"
                    " WHERE created_at < now() - $1::interval ORDER BY created_at LIMIT $2))",
                    *(lifetime, _EXPIRED_AT_ONCE),
                )
            if status != f"DELETE {_EXPIRED_AT_ONCE}":
                break


@every(60)
async def _forget_finished_jobs(runtime: Runtime) -> None:
    """Rows are the record of what happened, so PgQueuer's own log would only grow."""
    async with runtime.pool.acquire() as db:
        await queue(db).clear_queue_log([*SLOTS])
