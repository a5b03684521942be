"""Sending failures again, at an operator's word."""

from datetime import datetime

from rumbo.db.runtime import Tx, by_key
from rumbo.delivery.totals import count_moves
from rumbo.engine.model import Json
from rumbo.work.chores import chore, do_chore

_BATCH = 1_000
_RETRY = f"""
WITH failure AS MATERIALIZED (
    SELECT d.id, d.status FROM unnest($1::bigint[]) wanted (id), deliveries d
    WHERE {by_key("d", "wanted.id")} AND lease_id IS NULL AND status IN ('failed', 'dead')
      AND EXISTS (SELECT FROM connectors WHERE id = d.connector_id FOR KEY SHARE)
    ORDER BY d.id FOR NO KEY UPDATE OF d
)
UPDATE deliveries d
SET status = 'pending', due_at = $2, last_try = last_try OR d.status = 'dead',
    finished_at = NULL, expires_at = $2::timestamptz + (expires_at - created_at)
FROM failure WHERE {by_key("d", "failure.id")}
RETURNING d.lane_id, d.created_at, d.channel, failure.status
"""
_FAILURES = """
FROM deliveries d
WHERE project_id = current_project() AND status IN ('failed', 'dead')
  AND connector_id IN (
      SELECT id FROM connectors
      WHERE project_id = current_project() AND ($1::text IS NULL OR key = $1)
  )
  AND ($2::text IS NULL OR channel = $2) AND ($3::bigint IS NULL OR execution_id = $3)
  AND ($4::bigint IS NULL OR subscriber_id = $4)
  AND ($5::text IS NULL OR created_at >= $5::timestamptz)
"""


async def retry_deliveries(tx: Tx, ids: list[int]) -> int:
    """How many of them were failed or dead, and are due now."""
    rows = await tx.fetch(_RETRY, ids, tx.now)
    tx.to_wake.update(row["lane_id"] for row in rows)
    await count_moves(tx, [(row[1], row[2], row[3], "pending") for row in rows])
    return len(rows)


async def retry_failures(
    tx: Tx,
    connector: str | None,
    channel: str | None,
    execution_id: int | None,
    subscriber_id: int | None,
    since: datetime | None,
    dry_run: bool,
) -> int:
    """Gives each failure that matches now one more try, and says how many there are."""
    filters = [connector, channel, execution_id, subscriber_id, since and since.isoformat()]
    await tx.execute("SET LOCAL plan_cache_mode = force_custom_plan")
    [(count, last)] = await tx.fetch(f"SELECT count(*), max(id) {_FAILURES}", *filters)
    if count and not dry_run:
        await do_chore(tx, "retry_failures", {"filters": filters, "after": 0, "last": last})
    return int(count)


@chore("retry_failures")
async def _retry_a_batch(tx: Tx, state: Json) -> bool:
    """Going up by id, it never comes back to one that has failed again."""
    rows = await tx.fetch(
        f"SELECT id {_FAILURES} AND id > $6 AND id <= $7 ORDER BY id LIMIT {_BATCH}",
        *(*state["filters"], state["after"], state["last"]),
    )
    if ids := [id for (id,) in rows]:
        await retry_deliveries(tx, ids)
        state["after"] = ids[-1]
    return len(ids) < _BATCH
