"""Advancing many locked runs in one transaction. A single run is a batch of one."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import asyncpg
import orjson

from rumbo.audience.subscribers import load_subscribers
from rumbo.db.runtime import UNAVAILABLE, Row, Tx, by_key, dumps
from rumbo.engine.interpreter import advance
from rumbo.engine.model import Json
from rumbo.engine.run import ENDED, Run, Signal, Turn
from rumbo.hooks import Hook
from rumbo.logs import log
from rumbo.runs.counts import Tally, add_counts
from rumbo.runs.effects import write_effects
from rumbo.workflows.versions import load_version, load_world

RUN_COLUMNS = """
r.id, r.execution_id, r.subscriber_id, r.status, r.node, r.sequence, r.wake_at,
r.context, r.visits, r.memo, r.error, r.version_id
"""

runs_advanced: Hook[[Tx, Sequence[Turn]], None] = Hook()

_SAVE = f"""
UPDATE runs r
SET status = new.status, node = new.node, sequence = new.sequence, wake_at = new.wake_at,
    context = coalesce(new.context::json, r.context), visits = new.visits::json,
    memo = new.memo::json, error = new.error, trail = r.trail || new.trail,
    ended_at = CASE WHEN new.status IN ('completed', 'cancelled')
                    THEN coalesce(r.ended_at, $11) END
FROM unnest($1::bigint[], $2::text[], $3::int[], $4::int[], $5::timestamptz[], $6::text[],
            $7::text[], $8::text[], $9::text[], $10::text[])
  AS new (id, status, node, sequence, wake_at, context, visits, memo, error, trail)
WHERE {by_key("r", "new.id")}
"""
# Other lanes and sends share the event loop.
_RUNS_BETWEEN_YIELDS = 100


async def advance_batch(
    tx: Tx, rows: Sequence[Row], signals: Mapping[int, Sequence[Signal]], shared: Json
) -> list[Turn]:
    """The rows have `RUN_COLUMNS`, belong to one execution, and are locked."""
    versions = {id: await load_version(tx, id) for id in {row[-1] for row in rows}}
    worlds = {id: await load_world(tx, version.program) for id, version in versions.items()}
    reading = {
        path
        for id, version in versions.items()
        for path in version.program.paths_with_borrowed(worlds[id])
    }
    ids = {row[2] for row in rows} - {None}
    subscribers = await load_subscribers(tx, ids, reading, lock=True)

    steps = []
    for position, row in enumerate(rows, start=1):
        run, version_id = read_run(row), row[-1]
        subscriber = subscribers.get(run.subscriber_id or 0)
        program, world = versions[version_id].program, worlds[version_id]
        turn = advance(program, run, subscriber, world, signals.get(run.id, ()), shared)
        if subscriber and run.subscriber_id:
            # The next run of the same person sees what this one did.
            subscribers[run.subscriber_id] = turn.subscriber
        steps.append((version_id, run, turn))
        if position % _RUNS_BETWEEN_YIELDS == 0:
            await asyncio.sleep(0)

    turns = [turn for _, _, turn in steps]
    await _save(tx, steps)
    await write_effects(tx, turns)
    await runs_advanced(tx, turns)
    return turns


async def advance_carefully(
    tx: Tx, rows: Sequence[Row], signals: Mapping[int, Sequence[Signal]], shared: Json
) -> None:
    """Halves a batch that fails until the runs at fault are found, and sets those aside."""
    await tx.execute("SAVEPOINT halving")
    try:
        await advance_batch(tx, rows, signals, shared)
    except UNAVAILABLE:
        raise
    except Exception as error:
        await tx.execute("ROLLBACK TO SAVEPOINT halving")
        if len(rows) == 1:
            log.exception("run set aside", run=rows[0]["id"])
            await _set_aside(tx, rows[0], error)
        else:
            await advance_carefully(tx, rows[: len(rows) // 2], signals, shared)
            await advance_carefully(tx, rows[len(rows) // 2 :], signals, shared)
    await tx.execute("RELEASE SAVEPOINT halving")


async def _set_aside(tx: Tx, row: Row, error: Exception) -> None:
    cause = f"Its progress could not be stored ({type(error).__name__})."
    if isinstance(error, asyncpg.PostgresError):
        cause = f"The database refused its progress: {error.message}"
    run = read_run(row)
    stuck = run if run.status in ENDED else replace(run, status="paused_error", error=cause)
    turn = Turn(tx.world, 0, replace(stuck, wake_at=None), {}, trail=[(run.node, "failed", cause)])
    await _save(tx, [(row["version_id"], run, turn)])


def read_run(row: Row) -> Run:
    id, execution, subscriber, status, node, sequence, wake_at, context, visits, memo, error = row[
        :11
    ]
    return Run(
        *(id, execution, subscriber, status, node, sequence, wake_at),
        *(context or {}, visits or {}, memo, error),
    )


async def _save(tx: Tx, steps: Sequence[tuple[int, Run, Turn]]) -> None:
    at = round(tx.now.timestamp(), 3)
    tally: Tally = Counter()
    entered: dict[tuple[int, int], list[int]] = defaultdict(list)
    rows = []
    for version_id, before, turn in steps:
        if not turn.trail:
            continue
        run = turn.run
        tally[run.execution_id, version_id, before.node, before.status] -= 1
        tally[run.execution_id, version_id, run.node, run.status] += 1
        entered[run.execution_id, version_id] += turn.entered
        trail = orjson.dumps((at, version_id, turn.trail), option=orjson.OPT_APPEND_NEWLINE)
        context = None if run.context is before.context else dumps(run.context)
        rows.append(
            (
                *(run.id, run.status, run.node, run.sequence, run.wake_at, context),
                *(dumps(run.visits), dumps(run.memo), run.error, trail.decode()),
            )
        )
    for place, nodes in entered.items():
        tally.update({(*place, node, "entered"): n for node, n in Counter(nodes).items()})
    await tx.write(_SAVE, rows, tx.now)
    await add_counts(tx, tally)
