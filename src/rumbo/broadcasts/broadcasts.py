"""One message to an audience: drafted, scheduled, and started as an execution."""

from datetime import UTC, datetime, timedelta, timezone
from typing import Any, Self
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator, model_validator

from rumbo.audience.audiences import next_members, open_audience
from rumbo.audience.events import check_data_size
from rumbo.broadcasts.documents import LoneMessage, make_version, refuse_unsendable
from rumbo.db.runtime import Row, Runtime, Tx
from rumbo.engine.audience import Audience
from rumbo.engine.calendar import Instant, instant_of
from rumbo.engine.model import Json, Name, example
from rumbo.engine.project import Actor
from rumbo.errors import Conflict, Fault, Invalid, Refusal
from rumbo.runs.controls import control_execution
from rumbo.runs.entry import trigger_context
from rumbo.runs.executions import start_execution
from rumbo.work.lanes import Lane, lane_kind, open_lane
from rumbo.workflows.publishing import find_problems
from rumbo.workflows.versions import load_version

_FIRST_ZONE, _LAST_ZONE = timezone(timedelta(hours=14)), timezone(timedelta(hours=-12))
# A time set for "now" has passed by the time it is saved.
_GRACE = timedelta(minutes=1)


class BroadcastPlan(LoneMessage):
    model_config = example(
        {
            "name": "Spring sale",
            "audience": {"tag": "vip"},
            "message": {"subject": "20% off", "html": "<p>Until Sunday.</p>", "topic": "offers"},
        }
    )

    name: Name
    audience: Audience
    data: dict[str, Any] = Field(default_factory=dict)
    """The message reads it as `trigger.data`."""
    send_at: Instant | None = None
    """By default, now. With no offset it is a time in the project's zone."""
    in_each_zone: bool = False
    """Read `send_at` in each person's own zone. Where that has passed, it is sent at once."""
    draft: bool = False
    """Save it, finished or not, and send nothing."""

    _data_fits = field_validator("data")(check_data_size)

    @model_validator(mode="after")
    def _is_a_local_time(self) -> Self:
        if self.in_each_zone and not self.draft and (not self.send_at or self.send_at.tzinfo):
            raise ValueError("in_each_zone needs a send_at with no offset: 2027-03-01T09:00.")
        return self

    @property
    def workflow(self) -> Json:
        at = self.send_at if self.in_each_zone else None
        wait = {"date": f"{at:%F}", "time": f"{at:%H:%M}"} if at else None
        return self.document(self.name, self.message, wait)

    def starts_at(self, tx: Tx) -> datetime:
        if (at := self.send_at) is None:
            return tx.now
        if self.in_each_zone:
            first, last = at.replace(tzinfo=_FIRST_ZONE), at.replace(tzinfo=_LAST_ZONE)
        elif at.tzinfo:
            first = last = at
        elif zone := tx.project.timezone:
            first = last = instant_of(at.date(), at.time(), ZoneInfo(zone))
        else:
            raise Invalid.at("send_at", "Give it an offset, or set the project's timezone.")
        if last < tx.now - _GRACE:
            raise Invalid.at("send_at", "This time has passed. Leave it out to send now.")
        return first.astimezone(UTC)


async def check_plan(tx: Tx, plan: BroadcastPlan) -> tuple[datetime, list[Fault]]:
    """When it would start, and its warnings. Raises `Invalid` if it cannot be sent."""
    warnings = refuse_unsendable(await find_problems(tx, plan.workflow))
    cursor, unknown = await open_audience(tx, plan.audience)
    if unknown:
        raise Invalid.at("audience.subscribers", f"There is no subscriber '{unknown[0]}'.")
    if not await next_members(tx, cursor, 1):
        warnings.append(Fault(path="audience", message="Nobody is in this audience now."))
    return plan.starts_at(tx), warnings


async def find_broadcast(tx: Tx, id: int) -> Row:
    return await tx.one("such broadcast", "SELECT * FROM broadcasts WHERE id = $1 FOR UPDATE", id)


async def save_broadcast(tx: Tx, id: int | None, plan: BroadcastPlan) -> tuple[int, list[Fault]]:
    """Returns its id and its warnings. Unless it is a draft or for later, it has started."""
    stored = (plan.model_dump(mode="json", exclude_none=True), tx.actor.as_json())
    if id is None:
        id = await tx.fetchval(
            "INSERT INTO broadcasts (plan, actor, state, created_at)"
            " VALUES ($1, $2, 'draft', $3) RETURNING id",
            *(*stored, tx.now),
        )
    elif (await find_broadcast(tx, id))["state"] in ("started", "cancelled"):
        raise Conflict("A broadcast cannot be changed once it has started or been cancelled.")
    assert id is not None
    version_id, starts_at, warnings = None, None, list[Fault]()
    if not plan.draft:
        starts_at, warnings = await check_plan(tx, plan)
        version_id = (await make_version(tx, f"(broadcast-{id})", plan.workflow)).id
    [broadcast] = await tx.fetch(
        "UPDATE broadcasts SET plan = $2, actor = $3, state = $4, version_id = $5, starts_at = $6,"
        " error = NULL WHERE id = $1 RETURNING *",
        *(id, *stored, "draft" if plan.draft else "scheduled", version_id, starts_at),
    )
    await open_lane(tx, "broadcast", "urgent", str(id), starts_at)
    if starts_at and starts_at <= tx.now:
        await _start(tx, broadcast)
    return id, warnings


async def cancel_broadcast(tx: Tx, id: int) -> None:
    broadcast = await find_broadcast(tx, id)
    if broadcast["state"] == "started":
        await control_execution(tx, broadcast["execution_id"], "cancel")
    else:
        await _leave_the_schedule(tx, id, "cancelled")


async def delete_broadcast(tx: Tx, id: int) -> None:
    if (await find_broadcast(tx, id))["state"] == "started":
        raise Conflict("A broadcast that has started stays in the history. Cancel it instead.")
    await _leave_the_schedule(tx, id, "cancelled")
    await tx.execute("DELETE FROM broadcasts WHERE id = $1", id)


async def _start(tx: Tx, broadcast: Row) -> None:
    plan = BroadcastPlan.model_validate(broadcast["plan"])
    version = await load_version(tx, broadcast["version_id"])
    trigger = trigger_context(tx, "manual", plan.data)
    execution_id = await start_execution(
        tx, version, "scheduled" if plan.send_at else "manual", plan.audience, trigger
    )
    await _leave_the_schedule(tx, broadcast["id"], "started", execution_id)


async def _leave_the_schedule(
    tx: Tx, id: int, state: str, execution_id: int | None = None, error: str | None = None
) -> None:
    await tx.execute(
        "UPDATE broadcasts SET state = $2, execution_id = $3, error = $4 WHERE id = $1",
        *(id, state, execution_id, error),
    )
    await tx.execute(
        "DELETE FROM lanes WHERE project_id = current_project()"
        " AND kind = 'broadcast' AND key = $1",
        str(id),
    )


@lane_kind("broadcast")
async def _start_on_time(runtime: Runtime, lane: Lane) -> bool:
    async with runtime.transaction(lane.project_id, by_index=True) as tx:
        broadcast = await tx.fetchrow(
            "SELECT * FROM broadcasts WHERE id = $1 AND state = 'scheduled' AND starts_at <= $2"
            " FOR UPDATE",
            *(int(lane.key or 0), tx.now),
        )
        if broadcast is None:
            return False
        tx.actor = Actor(**broadcast["actor"])
        await tx.execute("SAVEPOINT starting")
        try:
            await _start(tx, broadcast)
        except Refusal as refusal:
            # Its segment was deleted in the meantime, say.
            await tx.execute("ROLLBACK TO SAVEPOINT starting")
            await _leave_the_schedule(tx, broadcast["id"], "failed", error=refusal.detail)
    return True
