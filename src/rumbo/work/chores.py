"""Long jobs, done a step at a time. Each step commits its progress, so any worker can go on."""

from collections.abc import Awaitable, Callable
from datetime import timedelta

from rumbo.db.runtime import UNAVAILABLE, Runtime, Tx
from rumbo.engine.model import Json
from rumbo.engine.project import Actor
from rumbo.errors import Refusal
from rumbo.logs import log
from rumbo.work.lanes import Lane, lane_kind, open_lane, work_in_steps

# Does a bounded piece of the job, notes its progress in the state, and says whether it is done.
# A `Refusal` fails the chore; after any other error the step is tried again.
Step = Callable[[Tx, Json], Awaitable[bool]]

_STEPS: dict[str, Step] = {}
_RETRY_AFTER = timedelta(seconds=10)


def chore(kind: str) -> Callable[[Step], Step]:
    def register(step: Step) -> Step:
        _STEPS[kind] = step
        return step

    return register


async def start_chore(tx: Tx, kind: str, state: Json) -> int:
    """Its steps act as whoever started it."""
    chore_id = await open_lane(tx, "chore", "chores", due_at=tx.now)
    await tx.execute(
        "INSERT INTO chores (id, kind, state, actor, created_at) VALUES ($1, $2, $3, $4, $5)",
        *(chore_id, kind, state, tx.actor.as_json(), tx.now),
    )
    tx.to_wake.add(chore_id)
    return chore_id


async def do_chore(tx: Tx, kind: str, state: Json) -> None:
    """Takes the first step at once, so a small job is done when its request is answered."""
    if not await _STEPS[kind](tx, state):
        await start_chore(tx, kind, state)


@lane_kind("chore", due="'epoch'::timestamptz", held_until="lane.due_at")
async def _work(runtime: Runtime, lane: Lane) -> bool:
    try:
        return await work_in_steps(runtime, lane, _take_step)
    except UNAVAILABLE:
        raise
    except Refusal as refusal:
        async with runtime.transaction(lane.project_id) as tx:
            await _finish(tx, lane.id, "failed", refusal.detail)
    except Exception:
        log.exception("chore step failed", chore=lane.id)
        async with runtime.transaction(lane.project_id) as tx:
            retry_at = tx.now + _RETRY_AFTER
            await tx.execute("UPDATE lanes SET due_at = $2 WHERE id = $1", lane.id, retry_at)
    return True


async def _take_step(runtime: Runtime, lane: Lane) -> bool:
    async with runtime.transaction(lane.project_id, by_index=True) as tx:
        row = await tx.fetchrow(
            "SELECT kind, state, actor FROM chores WHERE id = $1 AND status = 'running'"
            " FOR NO KEY UPDATE SKIP LOCKED",
            lane.id,
        )
        if row is None:
            return False
        kind, state, actor = row
        tx.actor = Actor(**actor)
        done = await _STEPS[kind](tx, state)
        await tx.execute("UPDATE chores SET state = $2 WHERE id = $1", lane.id, state)
        if done:
            await _finish(tx, lane.id, "completed")
    return True


async def _finish(tx: Tx, chore_id: int, status: str, error: str | None = None) -> None:
    await tx.execute(
        "UPDATE chores SET status = $2, error = $3 WHERE id = $1", chore_id, status, error
    )
    await tx.execute("DELETE FROM lanes WHERE id = $1", chore_id)
