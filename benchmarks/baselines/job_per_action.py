"""The journey as five PgQueuer jobs per person, on the same PostgreSQL and the same sink.

Tuned: a worker per core, 200 jobs per dequeue with no cap, follow-up jobs enqueued in shared
batches, no reset query on the pool, and fresh statistics. It has no tenancy, signing or history.
"""

import asyncio
import json
import subprocess
import sys
import time
from datetime import timedelta

import aiohttp
import asyncpg
import psutil
import uvloop
from pgqueuer import Queries, QueueManager

WARM_UP = 20
TABLES = """
CREATE TABLE people AS
SELECT n AS id, 'p' || n || '@example.com' AS email, 'Person ' || n AS name,
       CASE WHEN n % 2 = 1 THEN '{{vip}}' ELSE '{{}}' END::text[] AS tags
FROM generate_series(1, {count}) n;
ALTER TABLE people ADD PRIMARY KEY (id);
CREATE TABLE posts (id bigserial PRIMARY KEY, person int, body text, at timestamptz DEFAULT now());
ANALYZE;
"""


async def measure(rig, count):
    await rig.sql("CREATE DATABASE baseline")
    url = rig.database_url.replace("@/postgres", "@/baseline")
    db = await asyncpg.connect(url)
    await db.execute(TABLES.format(count=count + WARM_UP))
    jobs = Queries.from_asyncpg_connection(db)
    await jobs.install()
    command = [sys.executable, "-m", __name__, url, rig.sink_url]
    workers = [subprocess.Popen(command) for _ in range(psutil.cpu_count())]

    async def journeys(people):
        before, _ = await rig.received()
        began = time.monotonic()
        for first in range(0, len(people), 5000):
            payloads = [json.dumps([person, 0]).encode() for person in people[first : first + 5000]]
            await jobs.enqueue(["action"] * len(payloads), payloads, [0] * len(payloads))
        await db.execute("ANALYZE")
        return (await rig.received(before + 2 * len(people)))[1] - began

    try:
        await journeys(range(count + 1, count + WARM_UP + 1))
        await asyncio.sleep(2)
        await db.execute("CHECKPOINT")
        seconds = await journeys(range(1, count + 1))
        await asyncio.sleep(1)
        assert await db.fetchval("SELECT count(*) FROM posts") == 2 * (count + WARM_UP)
        return count / seconds
    finally:
        for worker in workers:
            worker.kill()
        await db.close()


class FollowUps:
    """Every enqueue notifies, and PostgreSQL commits those one at a time; so they go together."""

    def __init__(self, pool):
        self.jobs, self.gathering, self.one_at_a_time = (
            Queries.from_asyncpg_pool(pool),
            None,
            asyncio.Lock(),
        )

    async def add(self, payload, after):
        if self.gathering is None:
            self.gathering = ([], asyncio.create_task(self.store()))
        batch, stored = self.gathering
        batch.append((payload, after))
        await stored

    async def store(self):
        async with self.one_at_a_time:
            await asyncio.sleep(0.01)
            (batch, _), self.gathering = self.gathering, None
            payloads, delays = map(list, zip(*batch, strict=True))
            await self.jobs.enqueue(["action"] * len(batch), payloads, [0] * len(batch), delays)


async def work(url, sink_url):
    async def skip_reset(_connection):
        pass

    pool = await asyncpg.create_pool(url, min_size=10, max_size=10, reset=skip_reset)
    http, follow_ups = aiohttp.ClientSession(), FollowUps(pool)

    async def check(person):
        await pool.fetchval("SELECT 'vip' = ANY(tags) FROM people WHERE id = $1", person)

    async def add_tag(person):
        await pool.execute("UPDATE people SET tags = tags || '{seen}' WHERE id = $1", person)

    async def post(person):
        address, name = await pool.fetchrow("SELECT email, name FROM people WHERE id = $1", person)
        async with http.post(sink_url, json={"to": address, "text": f"Hola {name}"}) as answer:
            await answer.read()
        await pool.execute("INSERT INTO posts (person, body) VALUES ($1, $2)", person, name)

    actions = [check, add_tag, post, check, post]
    manager = QueueManager(Queries.from_asyncpg_connection(await asyncpg.connect(url)))

    @manager.entrypoint("action")
    async def do(job):
        person, position = json.loads(job.payload)
        await actions[position](person)
        if position + 1 < len(actions):
            wait = timedelta(seconds=1) if position == 2 else None
            await follow_ups.add(json.dumps([person, position + 1]).encode(), wait)

    await manager.run(dequeue_timeout=timedelta(seconds=0.25), batch_size=200)


if __name__ == "__main__":
    uvloop.run(work(*sys.argv[1:]))
