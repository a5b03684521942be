import asyncio
import tempfile
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.rig import workload
from benchmarks.workloads.engine import add_audience
from tests.support.documents import where

PEOPLE_WITH_EVENTS = 50_000


async def finished(rig, path):
    while (job := await rig.api.get(path))["status"] == "running":
        await asyncio.sleep(0.1)
    assert job["status"] == "completed", job
    return job


@workload
async def import_rows(rig):
    """A CSV of ids, emails, national phones, names and two attributes, timed from its upload."""
    count = rig.size(1_000_000)
    with tempfile.TemporaryFile() as file:
        file.write("ID;Correo;Teléfono;Nombre;Plan;Puntos\n".encode())
        for n in range(count):
            mixed = n * 7_919 % 10_000_000
            row = f"c{n};u{mixed}@d{n % 500}.example;5{mixed:07};José {n};pro;{n % 100}\n"
            file.write(row.encode())
        file.seek(0)
        began = time.monotonic()
        answer = await rig.api.http.post(
            "/api/imports", files={"file": ("people.csv", file)}, data={"country": "GT"}
        )
    job = await finished(rig, f"/imports/{answer.json()['id']}")
    seconds = time.monotonic() - began
    [stored] = await rig.sql("SELECT count(*) FROM subscribers WHERE phone LIKE '+5025%'")
    assert stored == job["created"] == count
    peak = Path(f"/proc/{rig.server.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
    memory = {"server_mb": int(peak) // 1024, "worker_mb": rig.worker_peak_mb()}
    return {"rows": count, "seconds": round(seconds, 1), **memory}


@workload
async def segment_build(rig):
    """A tag, an attribute and an event not done lately; the people are put there with SQL."""
    count, project = rig.size(1_000_000), rig.api.project.id
    await rig.sql(f"""
        WITH people AS (
            INSERT INTO subscribers (project_id, external_id, attributes, created_at, updated_at)
            SELECT '{project}', 'p' || n, jsonb_build_object('score', n % 100, 'plan', 'pro'),
                   now(), now()
            FROM generate_series(0, {count - 1}) n
            RETURNING project_id, id
        ), tags AS (
            INSERT INTO subscriber_tags (project_id, subscriber_id, tag)
            SELECT project_id, id, 'vip' FROM people WHERE id % 2 = 0
        )
        INSERT INTO events (project_id, subscriber_id, name, data, occurred_at)
        SELECT project_id, id, 'paid', '{{}}', now() - (id % 60 + 0.5) * interval '1 day'
        FROM people WHERE id % 3 = 0
    """)
    [expected] = await rig.sql(
        "SELECT count(*) FROM subscribers WHERE id % 2 = 0 AND (attributes->'score')::int >= 40"
        " AND (id % 3 > 0 OR id % 60 >= 30)"
    )
    await rig.sql("CHECKPOINT")
    conditions = [
        where("subscriber.tags", "contains", "vip"),
        where("subscriber.attributes.score", "gte", 40),
        where("subscriber.events.paid", "not_within_last", {"duration": 30, "unit": "days"}),
    ]
    began = time.monotonic()
    await rig.api.put("/segments/lapsed", {"name": "Lapsed", "conditions": conditions})
    built = await finished(rig, "/segments/lapsed")
    built_at = time.monotonic()
    preview = await rig.api.post("/segments/preview", {"conditions": conditions})
    assert built["count"] == preview["count"] == expected
    return {
        "people": count,
        "members": expected,
        "seconds": round(built_at - began, 2),
        "live_count_seconds": round(time.monotonic() - built_at, 2),
    }


async def post_events(rig, path, bodies, count, connections):
    """Each is answered only once it is on disk."""
    await add_audience(rig, rig.size(PEOPLE_WITH_EVENTS))
    began = await rig.post_all(path, bodies, connections)
    seconds = time.monotonic() - began
    assert (await rig.sql("SELECT count(*) FROM events"))[0] == count
    return {"events": count, "per_second": round(count / seconds)}


def someone(rig, n):
    return f"p{n * 7_919 % rig.size(PEOPLE_WITH_EVENTS)}"


@workload
async def event_batches(rig):
    """Segment's batches, of 100 as its client sends them, each call with its own messageId."""
    batches, now = rig.size(2_000), datetime.now(UTC).isoformat()
    call = {"type": "track", "event": "Order Paid", "timestamp": now, "anonymousId": None}
    call |= {"context": {"library": {"name": "analytics-python"}}, "integrations": {}}
    bodies = (
        {
            "batch": [
                call
                | {"userId": someone(rig, n), "messageId": str(uuid.uuid4())}
                | {"properties": {"total": 15.5, "order": n}}
                for n in range(first, first + 100)
            ]
        }
        for first in range(0, batches * 100, 100)
    )
    return await post_events(rig, "/v1/batch", bodies, batches * 100, connections=4)


@workload
async def single_events(rig):
    """One request for each event, on 32 connections."""
    count = rig.size(15_000)
    bodies = (
        {"name": "paid", "subscriber": someone(rig, n), "data": {"total": 15.5, "order": n}}
        for n in range(count)
    )
    return await post_events(rig, "/api/events", bodies, count, connections=32)
