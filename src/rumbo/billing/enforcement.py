"""Where `Plan.objection` is asked. New work is refused or held, and nothing is deleted."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta

from starlette.requests import Request

from rumbo.audience.subscribers import subscribers_changed
from rumbo.billing.plans import plan_changed
from rumbo.billing.usage import add_usage, count_usage, recount
from rumbo.db.runtime import Row, Tx
from rumbo.delivery.deliveries import Delivery
from rumbo.delivery.gates import gate
from rumbo.delivery.outcomes import Result, deliveries_finished
from rumbo.engine.checks import workflow_check
from rumbo.engine.document import Problem
from rumbo.engine.members import Member
from rumbo.engine.messages import SendingAction
from rumbo.engine.plans import BeyondPlan, Feature, Measure
from rumbo.engine.program import Program
from rumbo.engine.project import World
from rumbo.engine.subscriber import SubscriberChanged
from rumbo.members.members import member_changed
from rumbo.runs.lane import is_backlogged
from rumbo.web.callers import authorized
from rumbo.workflows.publishing import workflow_changed

# Reading and deleting stay open, so that a downgrade takes nothing away.
_CALLS: dict[Feature, str] = {
    "segments": r"PUT /api/segments/.*",
    "imports": r"POST /api/imports",
    "broadcasts": r"POST /api/broadcasts|PUT /api/broadcasts/.*",
    "rehearsals": r"POST /api/workflows/.*/rehearsals",
    "own_roles": r"PUT /api/roles/.*",
    "audit_log": r"GET /api/audit.*",
}
_HELD = "Held: "
# Held messages are looked at again this often, which is how a new month frees them.
_RECHECK = timedelta(hours=1)
_NEAR_THE_END = 10_000
_OF_THE_PROJECT = (
    "lane_id = ANY(ARRAY(SELECT id FROM lanes WHERE project_id = current_project()"
    " AND kind = 'sends')) AND due_at IS NOT NULL"
)


def _insist(tx: Tx, need: str, amount: int = 1) -> None:
    if tx.project.plan and (objection := tx.project.plan.objection(need, amount)):
        raise BeyondPlan(objection)


@authorized.listen
async def _features(request: Request, tx: Tx) -> None:
    for feature, call in _CALLS.items() if tx.project.plan else ():
        if re.fullmatch(call, f"{request.method} {request.url.path}"):
            _insist(tx, feature)


async def _grow(tx: Tx, measure: Measure, added: int) -> None:
    if tx.project.plan and added:
        amount = await add_usage(tx, measure, added)
        # Someone who writes in by themselves is kept: there is nobody to refuse.
        if tx.actor.type != "system":
            _insist(tx, measure, amount)


@subscribers_changed.listen
async def _subscribers(tx: Tx, changes: Mapping[int, SubscriberChanged]) -> None:
    if tx.project.plan:
        await _grow(tx, "subscribers", sum(change.before is None for change in changes.values()))


@member_changed.listen
async def _members(tx: Tx, before: Member | None, after: Member) -> None:
    await _grow(tx, "members", after.active and not (before and before.active))


@workflow_changed.listen
async def _workflows(tx: Tx, before: Row, after: Row) -> None:
    was_live = before["enabled"] and before["version_id"]
    await _grow(tx, "workflows", after["enabled"] and not was_live)


@workflow_check
def _channels(program: Program, world: World) -> Iterator[Problem]:
    plan = world.project.plan
    for node in program.nodes:
        channel = node.action.channel if isinstance(node.action, SendingAction) else ""
        if plan and (objection := plan.objection(channel)):
            yield node.problem("action_type", objection)


@gate(900)
async def _messages(tx: Tx, deliveries: Sequence[Delivery]) -> list[Result]:
    plan = tx.project.plan
    if plan is None:
        return []
    used, held = 0, []
    if (limit := plan.limits.messages_per_month) is not None:
        used = await add_usage(tx, "messages_per_month", 0)
        if limit - used < _NEAR_THE_END:
            used += await _on_their_way(tx) - len(deliveries)
    for delivery in deliveries:
        objection = plan.objection(delivery.channel) or plan.objection(
            "messages_per_month", used + 1
        )
        if objection:
            held.append(Result(delivery, None, _HELD + objection, tx.now + _RECHECK))
        else:
            used += 1
    # They may have to wait for the next month, which must not make them stale.
    await tx.write(
        "UPDATE deliveries SET expires_at = greatest(expires_at, $2)"
        " WHERE project_id = current_project() AND id = ANY($1) AND expires_at IS NOT NULL",
        [(result.delivery.id,) for result in held],
        tx.now + timedelta(days=32),
    )
    return held


async def _on_their_way(tx: Tx) -> int:
    """Messages count once they are sent, so those that workers hold are added to that."""
    query = f"SELECT count(*) FROM deliveries WHERE {_OF_THE_PROJECT} AND due_at <= $1"
    count: int = await tx.fetchval(f"{query} AND lease_id IS NOT NULL", tx.now)
    return count


@deliveries_finished.listen
async def _count_messages(tx: Tx, results: Sequence[Result]) -> None:
    if tx.project.plan and (sent := sum(result.status == "sent" for result in results)):
        await add_usage(tx, "messages_per_month", sent)


@is_backlogged.listen
async def _hold_campaigns(tx: Tx, program: Program) -> bool:
    """Their messages could not leave, and would go out later with old data."""
    plan = tx.project.plan
    if plan is None or not any(isinstance(node.action, SendingAction) for node in program.nodes):
        return False
    used = await count_usage(tx, "messages_per_month")
    return plan.objection("messages_per_month", used + 1) is not None


@plan_changed.listen
async def _start_afresh(tx: Tx) -> None:
    for measure in ("subscribers", "members", "workflows"):
        await recount(tx, measure)
    rows = await tx.fetch(
        f"UPDATE deliveries SET due_at = $1 WHERE {_OF_THE_PROJECT}"
        " AND starts_with(reason, $2) AND lease_id IS NULL RETURNING lane_id",
        *(tx.now, _HELD),
    )
    tx.to_wake.update(lane for (lane,) in rows)
