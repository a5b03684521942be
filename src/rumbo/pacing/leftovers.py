"""What a run leaves behind: entries that its digest did not take, and a message still held."""

from collections import defaultdict
from collections.abc import Sequence

from rumbo.db.runtime import Tx
from rumbo.engine.entry import Entry, left_over
from rumbo.engine.pacing import WITHDRAWN
from rumbo.engine.run import ENDED, Turn
from rumbo.runs.batch import runs_advanced
from rumbo.runs.entry import enter
from rumbo.workflows.versions import load_version


@runs_advanced.listen
async def _enter_again(tx: Tx, turns: Sequence[Turn]) -> None:
    entries = defaultdict(list)
    for turn in turns:
        if turn.unheard or turn.run.context:
            for entry in left_over(turn):
                entries[turn.workflow_id].append(entry)
    for workflow_id, waiting in entries.items():
        await _enter_the_latest(tx, workflow_id, waiting)


async def _enter_the_latest(tx: Tx, workflow_id: int, entries: list[Entry]) -> None:
    version_id, execution_id = await tx.one(
        "such workflow", "SELECT version_id, execution_id FROM workflows WHERE id = $1", workflow_id
    )
    if execution_id:
        await enter(tx, await load_version(tx, version_id), execution_id, entries)


@runs_advanced.listen
async def _withdraw_held_messages(tx: Tx, turns: Sequence[Turn]) -> None:
    """A run that exits while its message waits for the morning must not send it after all."""
    if runs := [turn.run for turn in turns if turn.interrupted and turn.run.status in ENDED]:
        await tx.execute(
            """
            UPDATE deliveries SET status = 'skipped', reason = $4, due_at = NULL, finished_at = $3
            WHERE subscriber_id = ANY($1) AND run_id = ANY($2) AND awaited IS NOT NULL
              AND status IN ('pending', 'failed') AND lease_id IS NULL
            """,
            *([run.subscriber_id for run in runs], [run.id for run in runs], tx.now, WITHDRAWN),
        )
