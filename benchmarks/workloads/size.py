"""A large installation: what idling, timers and a neighbour's campaign cost there."""

import asyncio
import random
import time

from benchmarks.rig import percentile, workload
from benchmarks.workloads.engine import NEWSLETTER, connect_mail, connect_sink
from tests.support.documents import act, delay, email, on_event, tag, workflow

WAITS_EACH = 5

# The one run that an execution has, copied for everyone else in its project.
_COPY_RUNS = """
WITH copies AS (
    INSERT INTO runs (project_id, execution_id, workflow_id, version_id, subscriber_id, status,
                      node, sequence, wake_at, visits, trail, created_at)
    SELECT r.project_id, execution_id, workflow_id, version_id, s.id, status,
           node, sequence, wake_at, visits, trail, r.created_at
    FROM runs r JOIN subscribers s ON s.project_id = r.project_id AND s.id <> r.subscriber_id
    WHERE execution_id = {execution} ORDER BY s.id
    RETURNING project_id, execution_id, version_id, node, status
)
INSERT INTO run_counts (project_id, execution_id, version_id, node, measure, amount)
SELECT *, count(*) FROM copies GROUP BY 1, 2, 3, 4, 5
"""


async def add_tenant(rig):
    """A project with a connector that has been used, and someone waiting in a live workflow."""
    api = await rig.add_project()
    await connect_sink(rig, api)
    await api.publish(workflow(act("webhook.send"), delay(7), trigger=on_event("joined")))
    await api.event("joined", "p0")
    return api


async def add_waiting_runs(rig, key):
    await rig.api.publish(workflow(delay(30), tag(key)), key)
    execution = await rig.api.start({"subscribers": ["p1"]}, key)
    await rig.until(execution, lambda found: found["runs"]["waiting"])
    await rig.sql(_COPY_RUNS.format(execution=execution))
    await rig.sql(f"UPDATE lanes SET pool = 'bulk' WHERE id = {execution}")
    return execution


async def share_of_a_core_when_idle(rig):
    """Over a minute, so that all the upkeep has its turn."""
    began, before = time.monotonic(), rig.cpu_seconds()
    await asyncio.sleep(min(60, 100 * rig.scale))
    return (sum(rig.cpu_seconds().values()) - sum(before.values())) / (time.monotonic() - began)


async def drain_timers(rig, execution, count):
    """The lane is closed while the timers are set, so all fall due in the same instant."""
    await rig.api.post(f"/executions/{execution}/pause")
    await rig.sql(f"UPDATE runs SET wake_at = now() WHERE execution_id = {execution}")
    await rig.sql("CHECKPOINT")
    began, before = time.monotonic(), rig.cpu_seconds()
    await rig.api.post(f"/executions/{execution}/resume")
    ended, runs = await rig.completed(execution)
    assert runs["completed"] == count
    spent = sum(rig.cpu_seconds().values()) - sum(before.values())
    return {
        "timers_per_second": round(count / (ended - began)),
        "cpu_us_per_timer": round(spent / count * 1e6),
    }


async def waits_beside_a_campaign(rig, neighbour):
    """From before a transactional message is posted until it arrives, in milliseconds."""
    await connect_mail(rig)
    await rig.api.publish(workflow(email("Novedades", NEWSLETTER)), "news")
    await neighbour.publish(workflow(act("webhook.send"), trigger=on_event("paid")), "receipt")
    hooks, _ = await rig.received(kind="http")
    campaign = await rig.api.start(key="news")
    pauses, waits = random.Random(1), []
    for sent in range(hooks + 1, hooks + 301):
        await asyncio.sleep(pauses.uniform(0.03, 0.07))
        began = time.monotonic()
        await neighbour.event("paid", "p0")
        waits.append(((await rig.received(sent, "http"))[1] - began) * 1000)
    assert (await rig.api.get(f"/executions/{campaign}"))["status"] == "running"
    return {
        "neighbour_p50_ms": round(percentile(waits, 0.5)),
        "neighbour_p99_ms": round(percentile(waits, 0.99)),
    }


@workload
async def size(rig):
    """A million people, five million waiting runs and 1,000 projects. Compare with --scale 0.1."""
    people, projects = rig.size(1_000_000), rig.size(1_000)
    await rig.insert_people(people)
    executions = [await add_waiting_runs(rig, f"wait-{n}") for n in range(WAITS_EACH)]
    for _ in range(projects - 2):
        await (await add_tenant(rig)).close()
    neighbour = await add_tenant(rig)
    await rig.received(projects - 1)
    await rig.sql("VACUUM ANALYZE")
    await rig.sql("CHECKPOINT")
    result = {"people": people, "waiting_runs": people * WAITS_EACH, "projects": projects}
    result["idle_percent_of_a_core"] = round(100 * await share_of_a_core_when_idle(rig), 1)
    result |= await drain_timers(rig, executions[0], people)
    result |= await waits_beside_a_campaign(rig, neighbour)
    await neighbour.close()
    return result | {"worker_mb": rig.worker_peak_mb()}
