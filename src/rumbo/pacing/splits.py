from rumbo.actions.split import BranchTaken
from rumbo.db.runtime import Tx
from rumbo.engine.run import Turn
from rumbo.runs.effects import writes


@writes(BranchTaken)
async def _record_branches(tx: Tx, effects: list[tuple[Turn, BranchTaken]]) -> None:
    await tx.write(
        """
        INSERT INTO branches_taken (workflow_id, step, run_id, branch, subscriber_id, created_at)
        SELECT *, $6::timestamptz
        FROM unnest($1::bigint[], $2::text[], $3::bigint[], $4::text[], $5::bigint[])
        ON CONFLICT DO NOTHING
        """,
        [
            (turn.workflow_id, taken.step, turn.run.id, taken.branch, turn.run.subscriber_id)
            for turn, taken in effects
        ],
        tx.now,
    )
