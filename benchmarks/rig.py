"""A fresh installation, a live project and a sink, for one workload."""

import asyncio
import json
import subprocess
import sys
import tempfile
import time
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

import aiohttp
import asyncpg
import orjson
import psutil

from rumbo.db.embedded import Cluster
from rumbo.db.runtime import Runtime
from rumbo.settings import Settings
from tests.support.api import Api
from tests.support.processes import Installation

WORKLOADS = {}

_PEOPLE = """
INSERT INTO subscribers
    (project_id, external_id, email, email_key, name, attributes, created_at, updated_at)
SELECT '{project}', 'p' || n, 'p' || n || '@example.com', 'p' || n || '@example.com',
       'Person ' || n, jsonb_build_object('score', n % 100), now(), now()
FROM generate_series(1, {count}) n
"""


def workload(measure):
    WORKLOADS[measure.__name__] = measure
    return measure


def percentile(samples, share):
    return sorted(samples)[min(int(len(samples) * share), len(samples) - 1)]


def _cpu_of_family(pid):
    parent = psutil.Process(pid)
    seconds = sum(parent.cpu_times()[:4])
    for child in parent.children():
        with suppress(psutil.NoSuchProcess):
            seconds += sum(child.cpu_times()[:2])
    return seconds


class Rig:
    def __init__(self, scale, with_baseline):
        self.scale, self.with_baseline = scale, with_baseline
        self.runtime, self.stack = None, AsyncExitStack()

    @classmethod
    @asynccontextmanager
    async def open(cls, scale, with_baseline):
        rig = cls(scale, with_baseline)
        sink = subprocess.Popen([sys.executable, "-m", "benchmarks.sink"], stdout=subprocess.PIPE)
        rig.http_port, rig.smtp_port = map(int, sink.stdout.readline().split())
        rig.sink_url = f"http://127.0.0.1:{rig.http_port}"
        try:
            with (
                tempfile.TemporaryDirectory() as folder,
                Installation(Path(folder)) as rig.rumbo,
                Cluster(Path(folder) / "data").in_use() as rig.database_url,
            ):
                rig.server = rig.rumbo.serve(workers=psutil.cpu_count())
                rig.api = Api(rig.server.url, rig.rumbo.create_project())
                async with rig.stack:
                    yield rig
                await rig.stop_rumbo()
        finally:
            sink.kill()

    def size(self, usual):
        return max(int(usual * self.scale), 1)

    async def stop_rumbo(self):
        """Leaves the machine, and the same PostgreSQL, to a baseline."""
        if self.server.poll() is None:
            await self.api.close()
            self.rumbo.interrupt(self.server)
            for line in self.server.output.read_text().splitlines():
                if '"warning"' in line or '"error"' in line:
                    print(line, file=sys.stderr)

    async def sql(self, query):
        """As the superuser, who sees every row."""
        db = await asyncpg.connect(self.database_url)
        try:
            return await db.fetchrow(query)
        finally:
            await db.close()

    async def add_project(self):
        return await Api.for_new_project(await self._runtime(), self.server.url, "UTC", False)

    async def _runtime(self):
        if not self.runtime:
            key = Cluster(self.rumbo.folder / "data").master_key()
            settings = Settings(database_url=self.database_url, secret_key=key)
            self.runtime = await self.stack.enter_async_context(Runtime.open(settings))
        return self.runtime

    async def insert_people(self, count):
        """Straight into the tables, where posting them would take longer than the workload."""
        await self.sql(_PEOPLE.format(project=self.api.project.id, count=count))

    async def post_all(self, path, bodies, connections):
        """With a client that takes little of the machine. Returns the time that it began."""
        pending = iter([orjson.dumps(body) for body in bodies])
        headers = {"Authorization": f"Bearer {self.api.project.secret_key}"}

        async def send(session):
            for body in pending:
                async with session.post(path, data=body) as answer:
                    assert answer.status < 300, await answer.read()

        async with aiohttp.ClientSession(self.server.url, headers=headers) as session:
            began = time.monotonic()
            await asyncio.gather(*(send(session) for _ in range(connections)))
        return began

    async def received(self, count=0, kind="any"):
        """Waits for the sink to have had that many; returns its count and the time of the last."""
        reader, writer = await asyncio.open_connection("127.0.0.1", self.http_port)
        writer.write(f"GET /until/{kind}/{count} HTTP/1.1\r\n\r\n".encode())
        answer = await asyncio.wait_for(reader.readuntil(b"}"), 1800)
        writer.close()
        tally = json.loads(answer.partition(b"\r\n\r\n")[2])
        return tally["count"], tally["last_at"]

    async def until(self, execution, holds):
        """Waits for that to hold of it; returns the time and its counts."""
        while not holds(found := await self.api.get(f"/executions/{execution}")):
            await asyncio.sleep(0.1)
        return time.monotonic(), found["runs"]

    async def completed(self, execution):
        return await self.until(execution, lambda found: found["status"] == "completed")

    def cpu_seconds(self):
        """What the API with its workers, and PostgreSQL, have used so far."""
        pid = (self.rumbo.folder / "data/postgres/postmaster.pid").read_text().split()[0]
        return {"rumbo": _cpu_of_family(self.server.pid), "postgres": _cpu_of_family(int(pid))}

    def worker_peak_mb(self):
        """The highest resident memory that any worker has had."""
        peaks = (
            Path(f"/proc/{worker.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
            for worker in self.rumbo.workers_of(self.server)
        )
        return max(map(int, peaks)) // 1024
