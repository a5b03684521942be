"""Starting an execution, and fanning it out into runs."""

from typing import Literal

from rumbo.audience.audiences import next_members, open_audience
from rumbo.db.runtime import Runtime, Tx
from rumbo.engine.audience import Audience
from rumbo.engine.model import Json
from rumbo.errors import Fault, Invalid
from rumbo.runs.counts import LIVE_RUNS
from rumbo.runs.entry import Entry, enter
from rumbo.work.chores import chore, do_chore
from rumbo.work.lanes import open_lane
from rumbo.work.sweep import every
from rumbo.workflows.versions import Version, load_version

# "triggered" takes in whoever the version's trigger starts, for as long as it is the latest.
Kind = Literal["manual", "scheduled", "triggered"]

_FAN_OUT_STEP = 5_000
# A start for this many listed people or fewer is not kept waiting behind campaigns.
_URGENT_AUDIENCE = 100


async def create_execution(
    tx: Tx,
    version: Version,
    kind: Kind,
    audience: Audience | None = None,
    shared: Json | None = None,
) -> int:
    bulk = audience and not 0 < len(audience.subscribers or ()) <= _URGENT_AUDIENCE
    execution_id = await open_lane(tx, "runs", "bulk" if bulk else "urgent")
    summary = audience and audience.model_dump(exclude_none=True)
    if summary and "subscribers" in summary:
        summary = {"listed": len(summary["subscribers"])}
    await tx.execute(
        """
        INSERT INTO executions
            (id, workflow_id, version_id, kind, audience, shared_context, created_at)
        VALUES ($1, $2, $3, $4, $5, $6, $7)
        """,
        *(execution_id, version.workflow_id, version.id, kind, summary, shared or {}, tx.now),
    )
    return execution_id


async def start_execution(
    tx: Tx, version: Version, kind: Kind, audience: Audience | None, trigger: Json
) -> int:
    shared = {"trigger": trigger}
    execution_id = await create_execution(tx, version, kind, audience, shared)
    if audience is None:
        await enter(tx, version, execution_id, [Entry(None)], shared)
        await seal(tx, execution_id)
        return execution_id
    cursor, unknown = await open_audience(tx, audience)
    # A schedule has nobody to tell, and goes ahead for the rest.
    if unknown and kind == "manual":
        faults = [
            Fault(path="audience.subscribers", message=f"There is no subscriber '{external_id}'.")
            for external_id in unknown[:100]
        ]
        raise Invalid.of(faults)
    await do_chore(tx, "fan_out", {"execution": execution_id, "audience": cursor})
    return execution_id


@chore("fan_out")
async def _fan_out(tx: Tx, state: Json) -> bool:
    # The lock keeps a cancellation from passing over runs that are being inserted.
    execution = await tx.one(
        "such execution",
        "SELECT * FROM executions WHERE id = $1 FOR NO KEY UPDATE",
        state["execution"],
    )
    if execution["state"] == "cancelled":
        return True
    version = await load_version(tx, execution["version_id"])
    entries = [Entry(member) for member in await next_members(tx, state["audience"], _FAN_OUT_STEP)]
    await enter(tx, version, execution["id"], entries, execution["shared_context"])
    if state["audience"]["done"]:
        await seal(tx, execution["id"])
    return bool(state["audience"]["done"])


async def seal(tx: Tx, execution_id: int) -> None:
    """No more runs will enter, so it is complete once those inside have ended."""
    await tx.execute(
        "UPDATE executions SET sealed_at = coalesce(sealed_at, now()) WHERE id = $1", execution_id
    )


@every(30)
async def retire_executions(runtime: Runtime) -> None:
    """Takes finished executions off the sweep's round, once no late entry can be on its way."""
    async with runtime.across_projects(by_index=True) as db:
        await db.execute(f"""
            WITH retired AS (
                UPDATE executions SET retired_at = now() WHERE id = ANY(ARRAY(
                    SELECT id FROM executions e
                    WHERE retired_at IS NULL AND {LIVE_RUNS} = 0
                      AND sealed_at < now() - CASE kind WHEN 'triggered' THEN interval '10 min'
                                                        ELSE interval '0' END
                    FOR NO KEY UPDATE SKIP LOCKED
                ))
                RETURNING id
            )
            UPDATE lanes SET open = false WHERE id = ANY(ARRAY(SELECT id FROM retired))
        """)
