"""How many runs have entered each action, and how many rest there in each status."""

from collections import Counter

from rumbo.db.runtime import Runtime, Tx
from rumbo.work.sweep import every

# By execution, version, node and measure. A measure is a status, "entered" or "refused".
Tally = Counter[tuple[int, int, int, str]]

# SQL for the number of runs of the execution `e` that have not ended.
LIVE_RUNS = """(
    SELECT coalesce(sum(amount), 0) FROM run_counts
    WHERE execution_id = e.id
      AND measure IN ('running', 'waiting', 'waiting_for_reply', 'paused_error')
)"""


async def add_counts(tx: Tx, tally: Tally) -> None:
    await tx.write(
        """
        INSERT INTO run_counts (execution_id, version_id, node, measure, amount)
        SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::int[], $4::text[], $5::bigint[])
        """,
        [(*key, amount) for key, amount in tally.items() if amount],
    )


async def read_counts(tx: Tx, execution_ids: list[int]) -> Tally:
    rows = await tx.fetch(
        """
        SELECT execution_id, version_id, node, measure, sum(amount)::bigint FROM run_counts
        WHERE execution_id = ANY($1) GROUP BY 1, 2, 3, 4
        """,
        execution_ids,
    )
    return Counter({tuple(row[:4]): row[4] for row in rows})


@every(10)
async def compact_counts(runtime: Runtime) -> None:
    async with runtime.across_projects(by_index=True) as db:
        # Two at once would deadlock over the same rows.
        if await db.fetchval("SELECT pg_try_advisory_xact_lock('run_counts'::regclass::int, 0)"):
            await db.execute("""
                WITH deltas AS (
                    DELETE FROM run_counts WHERE execution_id = ANY(ARRAY(
                        SELECT DISTINCT execution_id FROM run_counts WHERE NOT compacted
                    ))
                    RETURNING *
                ), for_metrics AS (
                    INSERT INTO counters AS counter (subject, measure, amount)
                    SELECT 'runs', measure, sum(amount) FROM deltas
                    WHERE NOT compacted AND amount > 0
                      AND measure IN ('completed', 'cancelled', 'paused_error', 'refused')
                    GROUP BY 2
                    ON CONFLICT (subject, measure)
                    DO UPDATE SET amount = counter.amount + excluded.amount
                )
                INSERT INTO run_counts
                    (project_id, execution_id, version_id, node, measure, amount, compacted)
                SELECT project_id, execution_id, version_id, node, measure, sum(amount), true
                FROM deltas GROUP BY 1, 2, 3, 4, 5 HAVING sum(amount) <> 0
            """)
