"""How many messages were sent and how many failed, so that charts never read the deliveries."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from rumbo.db.runtime import Runtime, Tx
from rumbo.work.sweep import every

# Every time zone's midnight falls on a quarter of an hour.
_QUARTER = 900
# Sends are also counted by the first of these, in seconds, within which they left.
DELAY_STEPS = (1, 5, 15, 60, 300, 900, 3_600)
_MEASURES = {
    **dict.fromkeys(("sent", "delivered", "read"), "sent"),
    **dict.fromkeys(("dead", "bounced"), "failed"),
}


async def count_moves(
    tx: Tx, moves: Iterable[tuple[datetime, str, str | None, str | None]]
) -> None:
    """Takes each delivery's `created_at`, its channel, and its status before and after."""
    tally: Counter[tuple[float, str, str]] = Counter()
    for (created_at, channel, before, after), amount in Counter(moves).items():
        quarter = created_at.timestamp() // _QUARTER * _QUARTER
        for status, change in ((before, -amount), (after, amount)):
            if measure := _MEASURES.get(status or ""):
                tally[quarter, channel, measure] += change
        if _MEASURES.get(after or "") == "sent" != _MEASURES.get(before or ""):
            delay = (tx.now - created_at).total_seconds()
            for step in [step for step in DELAY_STEPS if delay <= step][:1]:
                tally[quarter, channel, f"within {step}"] += amount
    await tx.write(
        """
        INSERT INTO delivery_totals (quarter, channel, measure, amount)
        SELECT to_timestamp(seconds), channel, measure, amount
        FROM unnest($1::float8[], $2::text[], $3::text[], $4::bigint[])
          AS new (seconds, channel, measure, amount)
        """,
        [(*key, amount) for key, amount in tally.items() if amount],
    )


@every(10)
async def compact_totals(runtime: Runtime) -> None:
    async with runtime.across_projects(by_index=True) as db:
        lock = "SELECT pg_try_advisory_xact_lock('delivery_totals'::regclass::int, 0)"
        if await db.fetchval(lock):
            await db.execute("""
                WITH deltas AS (DELETE FROM delivery_totals WHERE NOT compacted RETURNING *),
                for_metrics AS (
                    INSERT INTO counters AS counter (subject, measure, amount)
                    SELECT channel, measure, sum(amount) FROM deltas WHERE amount > 0 GROUP BY 1, 2
                    ON CONFLICT (subject, measure)
                    DO UPDATE SET amount = counter.amount + excluded.amount
                )
                INSERT INTO delivery_totals AS total
                    (project_id, quarter, channel, measure, amount, compacted)
                SELECT project_id, quarter, channel, measure, sum(amount), true
                FROM deltas GROUP BY 1, 2, 3, 4
                ON CONFLICT (project_id, quarter, channel, measure) WHERE compacted
                DO UPDATE SET amount = total.amount + excluded.amount
            """)
