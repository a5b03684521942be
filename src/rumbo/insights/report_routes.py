"""How a workflow is doing: its days, and the branches of its splits."""

from collections import Counter, defaultdict
from datetime import date, time, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import Query

from rumbo.actions.split import Split
from rumbo.db.runtime import Row
from rumbo.engine.calendar import instant_of
from rumbo.engine.pacing import PERSONAL_CHANNELS
from rumbo.engine.program import Program
from rumbo.insights.uncertainty import Rate, clear_leader
from rumbo.runs.execution_routes import Reading
from rumbo.web.paging import Answer
from rumbo.web.routing import api_router
from rumbo.workflows.publishing import find_workflow
from rumbo.workflows.versions import load_version

router = api_router("Runs")


class Measures(Answer):
    entered: int = 0
    sent: int = 0
    """Messages to people. `delivered` counts those of them that the provider has confirmed."""
    delivered: int = 0
    clicked: int = 0
    converted: int = 0
    unsubscribed: int = 0


class ReportDay(Measures):
    day: date


class BranchResult(Answer):
    step: str
    people: int
    converted: int
    """Those who reached the goal after taking this branch."""
    rate: float
    low: float
    high: float
    """The true rate is between `low` and `high` with 95% confidence."""


class SplitResult(Answer):
    step: str
    branches: list[BranchResult]
    leader: str | None
    """The branch that is ahead of all others by more than chance would explain."""


class Report(Answer):
    goal: str | None
    """The event that counts as a conversion."""
    totals: Measures
    days: list[ReportDay]
    """In the project's zone, oldest first."""
    splits: list[SplitResult]


# Each gives a day's number from 1, a measure and an amount. $2 holds the days' beginnings.
_EXECUTIONS = "ANY(ARRAY(SELECT id FROM executions WHERE workflow_id = $1))"
_BY_DAY = f"""
SELECT width_bucket(created_at, $2::timestamptz[]), 'entered', count(*) FROM runs
WHERE execution_id = {_EXECUTIONS} AND created_at >= $2[1] GROUP BY 1
UNION ALL
SELECT width_bucket(created_at, $2), 'converted', count(*) FROM conversions
WHERE workflow_id = $1 AND created_at >= $2[1] GROUP BY 1
UNION ALL
SELECT width_bucket(quarter, $2), measure, sum(amount)::bigint FROM past_measures
WHERE workflow_id = $1 AND quarter >= $2[1] GROUP BY 1, 2
UNION ALL
SELECT day, measure, sum(amount)::bigint FROM (
    SELECT status, width_bucket(finished_at, $2) AS left_on,
           width_bucket(clicked_at, $2) AS clicked_on,
           width_bucket(unsubscribed_at, $2) AS unsubscribed_on, count(*) AS amount
    FROM deliveries
    WHERE execution_id = {_EXECUTIONS} AND channel = ANY($3)
      AND status IN ('sent', 'delivered', 'read', 'bounced')
    GROUP BY 1, 2, 3, 4
) d, LATERAL (VALUES
    ('sent', left_on), ('delivered', CASE WHEN status IN ('delivered', 'read') THEN left_on END),
    ('clicked', clicked_on), ('unsubscribed', unsubscribed_on)
) AS counted (measure, day)
WHERE day > 0 GROUP BY 1, 2
"""
# People, not runs: one person's several runs take the same branch, and are no independent trials.
_BY_BRANCH = """
SELECT step, branch, count(*), count(*) FILTER (WHERE converted) FROM (
    SELECT b.step, b.branch, bool_or(c.created_at >= b.created_at) AS converted
    FROM branches_taken b LEFT JOIN conversions c ON c.run_id = b.run_id AND c.workflow_id = $1
    WHERE b.workflow_id = $1 AND b.created_at >= $2
    GROUP BY b.step, b.branch, coalesce(b.subscriber_id, -b.run_id)
) people GROUP BY 1, 2 ORDER BY 1, 2
"""


@router.get("/workflows/{key}/report")
async def report_on_workflow(
    tx: Reading, key: str, days: Annotated[int, Query(ge=1, le=366)] = 30
) -> Report:
    """Over all of its versions, for the last `days` days."""
    workflow = await find_workflow(tx, key)
    zone = ZoneInfo(tx.project.timezone or "UTC")
    today = tx.now.astimezone(zone).date()
    dates = [today - timedelta(days=back) for back in reversed(range(days))]
    beginnings = [instant_of(day, time(), zone) for day in dates]
    by_day: dict[int, Counter[str]] = defaultdict(Counter)
    for number, measure, n in await tx.fetch(
        _BY_DAY, workflow["id"], beginnings, PERSONAL_CHANNELS
    ):
        by_day[number][measure] += n
    version_id = workflow["version_id"]
    program = (await load_version(tx, version_id)).program if version_id else None
    goal = program.document.goal if program else None
    return Report(
        goal=goal.event if goal else None,
        totals=Measures(**sum(by_day.values(), Counter[str]())),
        days=[ReportDay(day=day, **by_day[number]) for number, day in enumerate(dates, start=1)],
        splits=_splits(program, await tx.fetch(_BY_BRANCH, workflow["id"], beginnings[0])),
    )


def _splits(program: Program | None, rows: list[Row]) -> list[SplitResult]:
    rates: dict[str, dict[str, Rate]] = defaultdict(dict)
    for node in program.nodes if program else ():
        if isinstance(node.action, Split):
            rates[node.step] = {branch.goto_step_id: Rate(0, 0) for branch in node.action.branches}
    for step, branch, people, converted in rows:
        rates[step][branch] = Rate(people, converted)
    return [
        SplitResult(
            step=step,
            branches=[_branch(name, rate) for name, rate in branches.items()],
            leader=clear_leader(branches),
        )
        for step, branches in rates.items()
    ]


def _branch(step: str, rate: Rate) -> BranchResult:
    low, high = rate.interval()
    return BranchResult(step=step, **rate._asdict(), rate=rate.share, low=low, high=high)
