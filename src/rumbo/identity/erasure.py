"""Ending what is under way for a person who is being erased."""

from rumbo.audience.holdings import subscriber_erasing
from rumbo.db.runtime import Tx
from rumbo.runs.controls import control_run


@subscriber_erasing.listen
async def _cancel_runs(tx: Tx, subscriber_id: int) -> None:
    """Through the engine, so that their executions' counts stay right and can complete."""
    # Again and again, as cancelling one run may start another.
    while live := await tx.fetch(
        "SELECT id FROM runs WHERE subscriber_id = $1 AND ended_at IS NULL"
        " ORDER BY id FOR NO KEY UPDATE",
        subscriber_id,
    ):
        for (run_id,) in live:
            await control_run(tx, run_id, "cancel")
