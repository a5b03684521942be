"""The installation's metrics. They are read from the database, so every server gives the same."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.metrics_core import Metric

from rumbo.db.connection import Connection
from rumbo.db.runtime import Row, Runtime
from rumbo.delivery.totals import DELAY_STEPS
from rumbo.work.lanes import Pool, due_lanes_query
from rumbo.work.sweep import every

# Upkeep comes every few seconds, so after this long no worker is taking jobs.
SILENT_SECONDS = 60
# Each lane is a series of its own, and there may be thousands.
_LANES_NAMED = 20

# Work that is due at once carries no time of its own, so its age is that of its row.
_BACKLOG = """
SELECT lane.id, lane.project_id, lane.kind, lane.pool, extract(epoch FROM now - coalesce(CASE
    WHEN lane.due_at > 'epoch' THEN lane.due_at
    WHEN lane.kind = 'chore' THEN (SELECT created_at FROM chores WHERE id = lane.id)
    WHEN lane.kind = 'runs' THEN least(
        (SELECT min(wake_at) FROM runs
         WHERE execution_id = lane.id AND wake_at > 'epoch' AND wake_at <= now AND NOT paused),
        (SELECT created_at FROM runs
         WHERE execution_id = lane.id AND wake_at = 'epoch' AND NOT paused LIMIT 1))
    END, now))::float8 AS age
FROM ({lanes}) lane,
     LATERAL (SELECT now() + clock_offset AS now FROM projects WHERE id = lane.project_id) clock
WHERE lane.due_at <= now ORDER BY age DESC
"""
_LIVE_RUNS = """
SELECT measure, sum(amount)::bigint FROM run_counts
WHERE execution_id = ANY(ARRAY(SELECT id FROM executions WHERE retired_at IS NULL))
  AND measure IN ('running', 'waiting', 'waiting_for_reply', 'paused_error')
GROUP BY 1
"""


@every(5)
async def beat(runtime: Runtime) -> None:
    await runtime.pool.execute(
        "WITH old AS (DELETE FROM heartbeat) INSERT INTO heartbeat VALUES (now())"
    )


async def worker_silence(db: Connection) -> float:
    """Seconds since any worker showed itself. Infinite if none ever has."""
    seconds = await db.fetchval("SELECT extract(epoch FROM now() - max(at))::float8 FROM heartbeat")
    return float("inf") if seconds is None else float(seconds)


async def read_backlog(db: Connection) -> list[Row]:
    """The lanes that have work due, with its `age` in seconds, oldest first."""
    return await db.fetch(_BACKLOG.format(lanes=due_lanes_query("true")))


async def read_metrics(runtime: Runtime) -> list[Metric]:
    async with runtime.across_projects(by_index=True) as db:
        backlog, silence = await read_backlog(db), await worker_silence(db)
        counters = await db.fetch("SELECT subject, measure, amount FROM counters")
        live = await db.fetch(_LIVE_RUNS)
        connectors = await db.fetch("SELECT type, status, count(*) FROM connectors GROUP BY 1, 2")
    return [
        *_backlog(backlog),
        *_outcomes(counters),
        _gauge("rumbo_runs", "Runs that have not ended.", ["status"], live),
        _gauge("rumbo_connectors", "Connectors.", ["type", "status"], connectors),
        GaugeMetricFamily(
            "rumbo_worker_silence_seconds", "Since any worker last showed itself.", silence
        ),
    ]


def _gauge(name: str, about: str, labels: list[str], rows: list[Row]) -> Metric:
    gauge = GaugeMetricFamily(name, about, labels=labels)
    for *values, amount in rows:
        gauge.add_metric(values, amount)
    return gauge


def _backlog(lanes: list[Row]) -> Iterator[Metric]:
    ages = GaugeMetricFamily(
        "rumbo_backlog_age_seconds", "Of the oldest work that is due.", labels=["pool"]
    )
    due = GaugeMetricFamily("rumbo_lanes_due", "Lanes that have work due.", labels=["pool"])
    for pool in get_args(Pool):
        waiting = [lane["age"] for lane in lanes if lane["pool"] == pool]
        ages.add_metric([pool], max(waiting, default=0))
        due.add_metric([pool], len(waiting))
    labels = ["id", "project_id", "kind", "pool"]
    oldest = GaugeMetricFamily(
        "rumbo_lane_age_seconds",
        f"Of the oldest work due in each of the {_LANES_NAMED} lanes that are furthest behind.",
        labels=["lane", "project", "kind", "pool"],
    )
    for lane in lanes[:_LANES_NAMED]:
        oldest.add_metric([str(lane[label]) for label in labels], lane["age"])
    yield from (ages, due, oldest)


def _outcomes(counters: list[Row]) -> Iterator[Metric]:
    subjects: dict[str, Counter[str]] = defaultdict(Counter)
    for subject, measure, amount in counters:
        subjects[subject][measure] = amount
    runs = CounterMetricFamily("rumbo_run_outcomes", "What became of entries.", labels=["outcome"])
    of_runs = subjects.pop("runs", Counter())
    for outcome in ("completed", "cancelled", "paused_error", "refused"):
        runs.add_metric([outcome], of_runs[outcome])
    messages = CounterMetricFamily(
        "rumbo_deliveries", "Sent, or failed for good.", labels=["channel", "outcome"]
    )
    delays = HistogramMetricFamily(
        "rumbo_delivery_delay_seconds", "From being queued to being sent.", labels=["channel"]
    )
    for channel, amounts in subjects.items():
        for outcome in ("sent", "failed"):
            messages.add_metric([channel, outcome], amounts[outcome])
        within = list(accumulate(amounts[f"within {step}"] for step in DELAY_STEPS))
        buckets = [(str(float(step)), n) for step, n in zip(DELAY_STEPS, within, strict=True)]
        delays.add_metric([channel], [*buckets, ("+Inf", max(amounts["sent"], within[-1]))], None)
    yield from (runs, messages, delays)
