"""Sending failures again, at an operator's word."""

from rumbo.db.runtime import Tx


async def retry_deliveries(tx: Tx, ids: list[int]) -> int:
    """How many of them were failed or dead, and are due now."""
    rows = await tx.fetch(
        """
        UPDATE deliveries d
        SET status = 'pending', due_at = $2, last_try = last_try OR status = 'dead',
            finished_at = NULL, expires_at = $2::timestamptz + (expires_at - created_at)
        WHERE project_id = current_project() AND id = ANY($1) AND lease_id IS NULL
          AND status IN ('failed', 'dead')
          AND EXISTS (SELECT FROM connectors WHERE id = d.connector_id FOR KEY SHARE)
        RETURNING lane_id
        """,
        *(ids, tx.now),
    )
    tx.to_wake.update(lane for (lane,) in rows)
    return len(rows)
