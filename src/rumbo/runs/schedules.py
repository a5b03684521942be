"""Starting workflows by the clock. Each has a lane that is due at its next start."""

from datetime import datetime, timedelta

from rumbo.db.runtime import Row, Runtime, Tx
from rumbo.engine.calendar import rfc3339
from rumbo.engine.project import Project
from rumbo.projects.projects import project_changed
from rumbo.runs.entry import trigger_context
from rumbo.runs.executions import start_execution
from rumbo.triggers.scheduled import Scheduled
from rumbo.work.lanes import Lane, lane_kind, open_lane
from rumbo.workflows.publishing import workflow_changed
from rumbo.workflows.versions import load_version

# A one-time start set for "now" has passed by the time it is published.
_GRACE = timedelta(minutes=1)


async def _schedule_of(tx: Tx, workflow: Row) -> Scheduled | None:
    if workflow["version_id"] is None or not workflow["enabled"]:
        return None
    trigger = (await load_version(tx, workflow["version_id"])).program.trigger
    return trigger if isinstance(trigger, Scheduled) else None


async def _plan(tx: Tx, workflow: Row, last_start: datetime | None) -> None:
    due_at = None
    if schedule := await _schedule_of(tx, workflow):
        after = tx.now - _GRACE if schedule.at else tx.now
        due_at = schedule.next_start(tx.world, max(after, last_start or after))
    await open_lane(tx, "schedule", "urgent", str(workflow["id"]), due_at)


@workflow_changed.listen
async def _plan_on_publishing(tx: Tx, before: Row, after: Row) -> None:
    times = [
        schedule and (schedule.cron, schedule.at)
        for schedule in (await _schedule_of(tx, before), await _schedule_of(tx, after))
    ]
    # An unchanged schedule keeps its next start, which may be overdue.
    if times[0] != times[1]:
        await _plan(tx, after, after["last_scheduled_for"])


@project_changed.listen
async def _plan_in_the_new_zone(tx: Tx, before: Project) -> None:
    if before.timezone != tx.project.timezone:
        for workflow in await tx.fetch(
            "SELECT * FROM workflows WHERE project_id = current_project()"
            " AND trigger_type = 'scheduled' ORDER BY id FOR NO KEY UPDATE"
        ):
            await _plan(tx, workflow, workflow["last_scheduled_for"])


@lane_kind("schedule")
async def _fire(runtime: Runtime, lane: Lane) -> bool:
    """However many starts were missed, it fires once, late."""
    async with runtime.transaction(lane.project_id, by_index=True) as tx:
        workflow = await tx.one(
            "such workflow",
            "SELECT * FROM workflows WHERE id = $1 FOR NO KEY UPDATE",
            int(lane.key or 0),
        )
        due_at = await tx.fetchval("SELECT due_at FROM lanes WHERE id = $1", lane.id)
        schedule = await _schedule_of(tx, workflow)
        if schedule is None or due_at is None or due_at > tx.now:
            return False
        version = await load_version(tx, workflow["version_id"])
        trigger = trigger_context(tx, "scheduled", {}, scheduled_for=rfc3339(due_at))
        await start_execution(tx, version, "scheduled", schedule.audience, trigger)
        await tx.execute(
            "UPDATE workflows SET last_scheduled_for = $2 WHERE id = $1", workflow["id"], due_at
        )
        await _plan(tx, workflow, due_at)
    return True
