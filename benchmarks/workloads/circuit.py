"""Records, tasks and webhooks."""

import asyncio
import random
import time

import aiohttp

from benchmarks.rig import percentile, workload
from tests.support.circuit import open_task, save
from tests.support.receiver import Receiver


async def subscribe(rig, key, url, object="order"):
    endpoint = {"url": url, "secret": "a secret for the benchmark"}
    form = {"name": key, "object": object, "events": ["insert"], "endpoint": endpoint}
    await rig.api.put(f"/webhook-subscriptions/{key}", form)


async def save_orders(rig, count, object="order"):
    for first in range(0, count, 1000):
        records = [
            {"id": f"o{n}", "fields": {"total": n % 5000, "status": "new", "customer": f"p{n}"}}
            for n in range(first, min(first + 1000, count))
        ]
        await rig.api.post(f"/objects/{object}/records/batch", {"records": records})


def summary(waits):
    """The first twenty warm up the caches."""
    return {f"p{share}_ms": round(percentile(waits[20:], share / 100), 1) for share in (50, 99)}


async def time_saves(rig, count):
    pauses, waits = random.Random(1), []
    for sent in range(1, count + 21):
        await asyncio.sleep(pauses.uniform(0.03, 0.07))
        began = time.monotonic()
        await save(rig.api, f"timed-{sent}", total=sent)
        waits.append(((await rig.received(sent))[1] - began) * 1000)
    return summary(waits)


@workload
async def record_tasks(rig):
    """A record's pending tasks, over HTTP. Each record has five, and one of them is pending."""
    count = max(rig.size(500_000), 5)
    records = count // 5
    await open_task(rig.api)
    await rig.sql(f"""
        INSERT INTO tasks (project_id, title, object, record_id, assigned_role, priority, options,
                           quotes, require_comment, status, created_at, closed_at)
        SELECT project_id, 'Approve order ' || n, 'order', 'o' || n % {records}, 'manager', n % 3,
               options, '[[["total"], 1800]]', false,
               CASE WHEN n < {records} THEN 'pending' ELSE 'resolved' END, now(),
               CASE WHEN n >= {records} THEN now() END
        FROM tasks, generate_series(0, {count - 1}) n
    """)
    await rig.sql(f"""
        INSERT INTO records (project_id, object, key, fields, created_at, updated_at)
        SELECT project_id, object, record_id, '{{"total": 1800}}', now(), now() FROM tasks
        WHERE status = 'pending' AND object = 'order' LIMIT {records}
    """)
    await rig.sql("CHECKPOINT")
    chosen, waits = random.Random(1), []
    headers = {"Authorization": f"Bearer {rig.api.project.secret_key}"}
    async with aiohttp.ClientSession(rig.api.url, headers=headers) as http:
        for _ in range(520):
            record = f"o{chosen.randrange(records)}"
            query = {"object": "order", "record_id": record, "status": "pending"}
            began = time.monotonic()
            async with http.get("/api/tasks", params=query) as answer:
                page = await answer.json()
            waits.append((time.monotonic() - began) * 1000)
            assert [(t["record_id"], t["record_changes"]) for t in page["items"]] == [
                (record, None)
            ]
    return {"tasks": count, **summary(waits)}


@workload
async def save_to_webhook(rig):
    """From before a record is saved until its signed webhook arrives, on an idle system."""
    await subscribe(rig, "sink", rig.sink_url)
    return await time_saves(rig, rig.size(200))


@workload
async def signed_webhooks(rig):
    """Records saved a thousand at a time, from the first save until the last webhook arrives."""
    count = rig.size(60_000)
    await subscribe(rig, "sink", rig.sink_url)
    began = time.monotonic()
    await save_orders(rig, count)
    _, ended = await rig.received(count)
    await asyncio.sleep(1)
    assert (await rig.received())[0] == count
    rate = round(count / (ended - began))
    return {"webhooks": count, "per_second": rate, "worker_mb": rig.worker_peak_mb()}


@workload
async def hanging_endpoint(rig):
    """`save_to_webhook`, while another endpoint has 2,000 deliveries and answers none."""
    async with Receiver() as hanging:
        hanging.respond = lambda _request: asyncio.Event().wait()
        await subscribe(rig, "hanging", hanging.url, "invoice")
        await subscribe(rig, "sink", rig.sink_url)
        await save_orders(rig, 2_000, "invoice")
        while not hanging.requests:
            await asyncio.sleep(0.1)
        return await time_saves(rig, rig.size(300)) | {"hung": len(hanging.requests)}
