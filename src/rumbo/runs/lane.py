"""A worker's job on an execution's lane: claim the runs that are due, and advance them."""

import time
from datetime import timedelta

from rumbo.db.runtime import UNAVAILABLE, Row, Runtime, Tx
from rumbo.engine.program import Program
from rumbo.engine.run import Signal
from rumbo.hooks import Hook
from rumbo.runs.batch import RUN_COLUMNS, advance_batch, advance_carefully
from rumbo.runs.entry import UNSTARTED
from rumbo.runs.signals import take_signals
from rumbo.work.lanes import SLICE_SECONDS, Lane, LaneBlocked, lane_kind
from rumbo.workflows.versions import load_version

BATCH_SIZE = 1_000
# A long workflow takes fewer runs at a time, which keeps a batch's time and memory level.
_ACTIONS_PER_BATCH = 50_000
_BEFORE_ALL = UNSTARTED - timedelta(days=1)

CANCELLED = Signal("cancel", data={"reason": "Its execution was cancelled."})

is_backlogged: Hook[[Tx, Program], bool] = Hook()
"""Whether bulk runs should wait, so that their messages leave with current data."""

_DUE = """least(
    (SELECT min(wake_at) FROM runs
     WHERE execution_id = lane.id AND wake_at IS NOT NULL AND NOT paused),
    (SELECT 'epoch'::timestamptz FROM signals s WHERE s.execution_id = lane.id
       AND (SELECT NOT paused FROM runs WHERE project_id = s.project_id AND id = s.run_id) LIMIT 1)
)"""
_CLAIM_SIGNALLED = f"""
SELECT r.* FROM (SELECT DISTINCT run_id FROM signals WHERE execution_id = $1 ORDER BY run_id) s,
LATERAL (
    SELECT {RUN_COLUMNS} FROM runs r
    WHERE r.project_id = current_project() AND r.id = s.run_id AND NOT r.paused
    FOR NO KEY UPDATE SKIP LOCKED
) r
LIMIT $2
"""
_CLAIM_DUE = f"""
SELECT {RUN_COLUMNS} FROM runs r
WHERE r.execution_id = $1 AND r.wake_at > $3 AND r.wake_at <= $4 AND NOT r.paused
ORDER BY r.wake_at LIMIT $2
FOR NO KEY UPDATE SKIP LOCKED
"""


@lane_kind("runs", due=_DUE)
async def _work(runtime: Runtime, lane: Lane) -> bool:
    deadline = time.monotonic() + SLICE_SECONDS
    worked = False
    while True:
        try:
            claimed, full = await _take_batch(runtime, lane, careful=False)
        except LaneBlocked:
            if worked:
                return True
            raise
        except UNAVAILABLE:
            raise
        except Exception:
            claimed, full = await _take_batch(runtime, lane, careful=True)
        worked = worked or claimed
        if not full or time.monotonic() > deadline or runtime.stopping.is_set():
            return worked


async def _take_batch(runtime: Runtime, lane: Lane, careful: bool) -> tuple[bool, bool]:
    """Whether it claimed any runs, and whether there may be more."""
    async with runtime.transaction(lane.project_id, by_index=True) as tx:
        state, version_id, shared = await tx.one(
            "such execution",
            "SELECT state, version_id, shared_context FROM executions WHERE id = $1",
            lane.id,
        )
        if state == "paused":
            return False, False
        program = (await load_version(tx, version_id)).program
        limit = min(BATCH_SIZE, _ACTIONS_PER_BATCH // len(program.nodes))
        rows, full = await _claim(tx, lane, program, limit)
        if not rows:
            return False, False
        signals = await take_signals(tx, lane.id, rows)
        if state == "cancelled":
            signals = {row["id"]: [CANCELLED] for row in rows}
        await (advance_carefully if careful else advance_batch)(tx, rows, signals, shared)
        if full:
            # Another worker joins in, and lanes take turns.
            tx.to_wake.add(lane.id)
    return True, full


async def _claim(tx: Tx, lane: Lane, program: Program, limit: int) -> tuple[list[Row], bool]:
    """Runs with news first, then those whose timers are up, then those that have not begun."""
    rows = await tx.fetch(_CLAIM_SIGNALLED, lane.id, limit)
    if lane.urgent:
        spans = [(_BEFORE_ALL, tx.now)]
    elif len(rows) == limit or any(await is_backlogged(tx, program)):
        if not rows:
            raise LaneBlocked
        spans = []
    else:
        spans = [(UNSTARTED, tx.now), (_BEFORE_ALL, UNSTARTED)]
    for after, until in spans:
        if len(rows) < limit:
            rows += await tx.fetch(_CLAIM_DUE, lane.id, limit - len(rows), after, until)
    # In the order they entered, and each once: a signalled run may be due as well.
    unique = {row["id"]: row for row in rows}
    return [unique[id] for id in sorted(unique)], len(rows) == limit
