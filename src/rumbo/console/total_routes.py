from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import Query

from rumbo.delivery.routes import Reading as ReadingDeliveries
from rumbo.runs.execution_routes import Reading as ReadingRuns
from rumbo.web.paging import Answer, Page
from rumbo.web.routing import api_router

router = api_router("Totals")


class Outcomes(Answer):
    sent: int = 0
    """Also those since delivered or read."""
    failed: int = 0
    """Dead or bounced. One that is being tried again counts as neither."""


class DeliveryTotals(Answer):
    since: datetime
    days: dict[date, Outcomes]
    channels: dict[str, Outcomes]


class WorkflowTotals(Answer):
    workflow: str
    name: str | None
    in_progress: int
    stuck: int
    """Runs in `paused_error`."""


@router.get("/totals/deliveries")
async def get_delivery_totals(
    tx: ReadingDeliveries, days: Annotated[int, Query(ge=1, le=366)] = 30
) -> DeliveryTotals:
    """What became of the messages of each day up to today, in the project's time zone."""
    zone = ZoneInfo(tx.project.timezone) if tx.project.timezone else UTC
    first = tx.now.astimezone(zone).date() - timedelta(days=days - 1)
    dates = [first + timedelta(days=n) for n in range(days + 1)]
    midnights = [datetime.combine(day, time(), zone) for day in dates]
    totals = DeliveryTotals(
        since=midnights[0], days={day: Outcomes() for day in dates[:-1]}, channels={}
    )
    for day, channel, sent, failed in await tx.fetch(
        """
        SELECT width_bucket(quarter, $1::timestamptz[]) - 1, channel,
               coalesce(sum(amount) FILTER (WHERE measure = 'sent'), 0)::bigint,
               coalesce(sum(amount) FILTER (WHERE measure = 'failed'), 0)::bigint
        FROM delivery_totals
        WHERE project_id = current_project() AND quarter >= $2 AND quarter < $3
          -- Spelled out, as each half has an index of its own.
          AND (compacted OR NOT compacted)
        GROUP BY 1, 2 ORDER BY 2
        """,
        *(midnights, midnights[0], midnights[-1]),
    ):
        for outcomes in totals.days[dates[day]], totals.channels.setdefault(channel, Outcomes()):
            outcomes.sent += sent
            outcomes.failed += failed
    return totals


@router.get("/totals/runs")
async def list_run_totals(tx: ReadingRuns) -> Page[WorkflowTotals]:
    """The workflows that have runs which have not ended, the busiest first."""
    rows = await tx.fetch("""
        SELECT w.key AS workflow, w.draft->>'name' AS name, in_progress, stuck
        FROM (
            SELECT e.workflow_id, sum(amount)::bigint AS in_progress,
                   coalesce(sum(amount) FILTER (WHERE measure = 'paused_error'), 0)::bigint AS stuck
            FROM executions e JOIN run_counts c ON c.execution_id = e.id
            WHERE e.project_id = current_project() AND e.retired_at IS NULL
              AND measure IN ('running', 'waiting', 'waiting_for_reply', 'paused_error')
            GROUP BY 1 HAVING sum(amount) > 0
        ) live JOIN workflows w ON w.id = live.workflow_id
        ORDER BY in_progress DESC, w.key
    """)
    return Page(items=[WorkflowTotals(**row) for row in rows])
