"""A worker process: PgQueuer hands it jobs, and each job names a lane."""

import asyncio
import gc
import os
import signal
import sys
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

import uvloop
from pgqueuer import Job, Queries, QueueManager
from pgqueuer.types import QueueEntrypoint

from rumbo.db.connection import END_ABANDONED
from rumbo.db.runtime import UNAVAILABLE, Runtime
from rumbo.db.waking import queue
from rumbo.features import load_features
from rumbo.logs import configure_logging, log
from rumbo.settings import Settings
from rumbo.work.lanes import SLOTS, answer_wake_up
from rumbo.work.queues import QUEUES, announce_queues, watch_queues
from rumbo.work.sweep import PERIODIC, schedule_sweep, sweep

# A job whose worker has been silent this long goes to another.
_HEARTBEAT = timedelta(seconds=10)
# How long sends that are under way get to finish, and to be recorded, when a worker stops.
GRACE_SECONDS = 60


class _Slots(QueueManager):
    """PgQueuer limits a pool over all workers together. This leaves a job to a worker with room."""

    busy: Counter[str]

    def entrypoints_below_capacity_limits(self) -> set[QueueEntrypoint]:
        return {pool for pool in self.entrypoint_registry if self.busy[pool] < SLOTS[pool]}


async def work(runtime: Runtime, queues: Collection[str] = QUEUES) -> None:
    """Runs until `runtime.stopping` is set, and outlasts a database that goes away."""
    worker = _Worker(runtime, queues)
    watching = asyncio.create_task(watch_queues(runtime))
    while not runtime.stopping.is_set():
        try:
            await worker.take_jobs()
        except Exception as error:
            log.warning("lost the database; reconnecting", error=repr(error))
            await asyncio.sleep(1)
    watching.cancel()
    try:
        async with asyncio.timeout(GRACE_SECONDS):
            await asyncio.gather(*worker.running, return_exceptions=True)
    except TimeoutError:
        log.warning("stopping with sends unfinished; they will be marked, and sent again")


class _Worker:
    def __init__(self, runtime: Runtime, queues: Collection[str]) -> None:
        self.runtime, self.queues = runtime, queues
        self.busy: Counter[str] = Counter()
        self.running: set[asyncio.Task[None]] = set()

    async def take_jobs(self) -> None:
        """For as long as one connection lasts."""
        db = await self.runtime.access.connect()
        jobs = queue(db)
        manager = _Slots(jobs)
        manager.busy = self.busy
        db.add_termination_listener(lambda _db: manager.shutdown.set())
        ended = asyncio.create_task(manager.shutdown.wait())
        stopping = asyncio.create_task(self.runtime.stopping.wait())
        stopping.add_done_callback(lambda _task: manager.shutdown.set())
        keeper = asyncio.create_task(self._keep_house(jobs))

        async def take(job: Job) -> None:
            # PgQueuer waits for its jobs before it lets go of a dead connection, and a mail
            # server may hang for minutes. So the work goes on by itself, beside the next one.
            await asyncio.wait((self._start(job), ended), return_when=asyncio.FIRST_COMPLETED)

        # Whatever its queues, every worker sweeps, so that timers fire while any is left.
        for pool in (*self.queues, *(pool for pool in SLOTS if pool not in QUEUES)):
            manager.entrypoint(pool)(take)
        try:
            # A job is only a hint that rows are due, so picking one up need not wait for the disk.
            await jobs.driver.execute("SET synchronous_commit = off")
            await announce_queues(db, self.queues)
            await manager.run(
                dequeue_timeout=timedelta(seconds=1),
                batch_size=1,
                heartbeat_timeout=_HEARTBEAT,
                shutdown_on_listener_failure=True,
                log_aggregation_interval=timedelta(0),
            )
        finally:
            for task in (keeper, stopping, ended):
                task.cancel()
            db.terminate()

    async def _keep_house(self, jobs: Queries) -> None:
        """What cannot be left to jobs, as it gets them going again."""
        while True:
            # The chain of sweeps breaks if the database refuses one link.
            with suppress(*UNAVAILABLE):
                async with asyncio.timeout(_HEARTBEAT.total_seconds() / 2):
                    await schedule_sweep(self.runtime)
            await asyncio.sleep(_HEARTBEAT.total_seconds() / 2)
            # Not through the pool, whose connections may all be waiting for those very locks.
            with suppress(*UNAVAILABLE):
                await jobs.driver.execute(END_ABANDONED)

    def _start(self, job: Job) -> asyncio.Task[None]:
        self.busy[job.entrypoint] += 1
        task = asyncio.create_task(self._run(job.entrypoint, (job.payload or b"").decode()))
        self.running.add(task)
        task.add_done_callback(self.running.discard)
        return task

    async def _run(self, pool: str, payload: str) -> None:
        try:
            await _do(self.runtime, pool, payload)
        except UNAVAILABLE as error:
            log.warning("job put off; the sweep will bring it back", pool=pool, error=repr(error))
        except Exception:
            log.exception("job failed; the sweep will bring it back", pool=pool)
        finally:
            self.busy[pool] -= 1


async def _do(runtime: Runtime, pool: str, payload: str) -> None:
    if pool == "sweep":
        await sweep(runtime)
    elif pool == "upkeep":
        await PERIODIC[payload].work(runtime)
    else:
        project_id, lane_id = payload.split()
        await answer_wake_up(runtime, UUID(project_id), int(lane_id))


async def run_worker(runtime: Runtime, queues: Collection[str] = QUEUES) -> None:
    """`work`, as the whole life of a process."""
    for signum in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(signum, runtime.stopping.set)
    load_features()
    # Batches make many short-lived objects and few cycles; collecting often only costs time.
    gc.freeze()
    gc.set_threshold(50_000)
    log.info("worker ready", pid=os.getpid(), queues=list(queues))
    await work(runtime, queues)


async def _run_beside_server(settings: Settings) -> None:
    loop = asyncio.get_running_loop()
    async with Runtime.open(settings) as runtime:

        def server_gone() -> None:
            loop.remove_reader(sys.stdin)
            runtime.stopping.set()

        loop.add_reader(sys.stdin, server_gone)
        await run_worker(runtime)


if __name__ == "__main__":
    configure_logging(Settings().log_level)
    uvloop.run(_run_beside_server(Settings()))
