import asyncio
import time
from datetime import UTC, datetime, timedelta

from benchmarks.rig import workload
from benchmarks.workloads.engine import NEWSLETTER, has_tag
from tests.support.documents import act, branch, delay, email, step, tag, where, workflow

# Straight into the tables, as a million people take longer to post than to rehearse.
_PEOPLE = """
WITH people AS (
    INSERT INTO subscribers (project_id, external_id, email, email_key, name, timezone, attributes,
                             created_at, updated_at)
    SELECT p.id, 'p' || n, CASE WHEN n % 50 > 0 THEN 'p' || n || '@example.com' END,
           CASE WHEN n % 50 > 0 THEN 'p' || n || '@example.com' END, 'Person ' || n,
           (ARRAY['America/Guatemala', 'Europe/Madrid', 'America/Bogota'])[n % 3 + 1],
           jsonb_build_object('score', n % 97, 'spent', n,
                              'seen_at', '{now}'::timestamptz - n % 86413 * interval '1 min'),
           now(), now()
    FROM projects p, generate_series(1, {count}) n
    RETURNING project_id, id
)
INSERT INTO subscriber_tags SELECT project_id, id, 'vip' FROM people WHERE id % 2 = 0
"""


def twenty_actions(body):
    """Everyone passes through five emails, five waits, five conditions, a split and four tags."""
    month = {"duration": 30, "unit": "days"}
    tests = [
        has_tag("vip"),
        [where("subscriber.attributes.score", "gt", 50)],
        [where("subscriber.attributes.seen_at", "within_last", month)],
        [where("subscriber.attributes.spent", "gte", 1_000)],
        [where("subscriber.email", "ends_with", "example.com")],
    ]
    steps = [
        step(
            f"s{n}",
            email("Hola {{ subscriber.name | split: ' ' | first }}", body),
            delay(n) if n else act("flow.wait_until", time="09:00"),
            *([tag(f"got-{n}")] if n else []),
            branch(test, f"s{n + 1}", f"s{n + 1}"),
        )
        for n, test in enumerate(tests)
    ]
    halves = [{"weight": 1, "goto_step_id": name} for name in "ab"]
    return workflow(*steps, step("s5", act("flow.split", branches=halves)), step("a"), step("b"))


async def measure(rig, count, body):
    config = {"host": "127.0.0.1", "port": rig.smtp_port, "security": "none"}
    connector = {"type": "smtp", "config": config | {"from_address": "news@example.com"}}
    await rig.api.put("/connectors/mail", connector)
    await rig.api.put("/workflows/flow", twenty_actions(body))
    await rig.sql(_PEOPLE.format(count=count, now=datetime.now(UTC) - timedelta(hours=1)))
    began = time.monotonic()
    found = await rig.api.post("/workflows/flow/rehearsals", {"audience": {"all": True}})
    while found["status"] == "running":
        await asyncio.sleep(0.25)
        found = await rig.api.get(f"/rehearsals/{found['id']}")
    seconds = time.monotonic() - began
    assert found["steps"]["a"] + found["steps"]["b"] == found["runs"]["completed"] == count
    assert sum(day["count"] for day in found["messages"]) == 5 * (count - count // 50)
    return {
        "people": count,
        "seconds": round(seconds, 1),
        "per_second": round(count / seconds),
        "worker_mb": rig.worker_peak_mb(),
    }


@workload
async def rehearsal(rig):
    """Twenty actions each, for people who differ in name, zone, tags, numbers and dates."""
    return await measure(rig, rig.size(1_000_000), NEWSLETTER)


@workload
async def rehearsal_of_unlike_people(rig):
    """The worst case: the emails compute with a number that no two people share."""
    body = "<p>{{ subscriber.attributes.spent | times: 2 }} points</p>"
    return await measure(rig, rig.size(50_000), body)
