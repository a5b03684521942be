"""News for runs. It queues beside them, so the sender never waits for a run's lock."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from rumbo.db.runtime import Row, Tx, dumps
from rumbo.engine.run import Signal


async def send_signals(tx: Tx, signals: Iterable[tuple[int, int, Signal]]) -> None:
    """Each comes with the ids of its run's execution and of the run."""
    rows = [
        (execution_id, run_id, signal.kind, signal.sequence, dumps(signal.data))
        for execution_id, run_id, signal in signals
    ]
    await tx.write(
        """
        INSERT INTO signals (execution_id, run_id, kind, sequence, data)
        SELECT execution_id, run_id, kind, sequence, data::json
        FROM unnest($1::bigint[], $2::bigint[], $3::text[], $4::int[], $5::text[])
          AS new (execution_id, run_id, kind, sequence, data)
        """,
        rows,
    )
    tx.to_wake.update(row[0] for row in rows)


async def take_signals(tx: Tx, execution_id: int, runs: Sequence[Row]) -> dict[int, list[Signal]]:
    """The signals of runs that this transaction has locked, oldest first."""
    rows = await tx.fetch(
        "DELETE FROM signals WHERE execution_id = $1 AND run_id = ANY($2)"
        " RETURNING id, run_id, kind, sequence, data",
        *(execution_id, [run["id"] for run in runs]),
    )
    signals = defaultdict(list)
    for _, run_id, kind, sequence, data in sorted(rows, key=lambda row: row[0]):
        signals[run_id].append(Signal(kind, sequence, data))
    return signals
