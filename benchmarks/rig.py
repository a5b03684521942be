"""A fresh installation, a live project and a sink, for one workload."""

import asyncio
import json
import subprocess
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path

import asyncpg
import psutil

from rumbo.db.embedded import Cluster
from tests.support.api import Api
from tests.support.processes import Installation

WORKLOADS = {}


def workload(measure):
    WORKLOADS[measure.__name__] = measure
    return measure


def percentile(samples, share):
    return sorted(samples)[min(int(len(samples) * share), len(samples) - 1)]


class Rig:
    def __init__(self, scale, with_baseline):
        self.scale, self.with_baseline = scale, with_baseline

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

    async def received(self, count=0):
        """Waits for the sink to have had that many; returns its count and the time of the last."""
        reader, writer = await asyncio.open_connection("127.0.0.1", self.http_port)
        writer.write(f"GET /until/{count} HTTP/1.1\r\n\r\n".encode())
        answer = await asyncio.wait_for(reader.readuntil(b"}"), 1800)
        writer.close()
        tally = json.loads(answer.partition(b"\r\n\r\n")[2])
        return tally["count"], tally["last_at"]

    async def completed(self, execution):
        """Waits for it; returns the time and its counts."""
        while (found := await self.api.get(f"/executions/{execution}"))["status"] != "completed":
            await asyncio.sleep(0.1)
        return time.monotonic(), found["runs"]

    def worker_peak_mb(self):
        """The highest resident memory that any worker has had."""
        peaks = (
            Path(f"/proc/{worker.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
            for worker in self.rumbo.workers_of(self.server)
        )
        return max(map(int, peaks)) // 1024
