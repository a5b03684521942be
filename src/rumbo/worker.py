"""A worker process: PgQueuer hands it jobs, and each job names a lane."""

import asyncio
import gc
import os
import signal
import sys
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

import uvloop
from pgqueuer import Job, QueueManager
from pgqueuer.types import QueueEntrypoint

from rumbo.db.runtime import UNAVAILABLE, Runtime
from rumbo.db.waking import queue
from rumbo.features import load_features
from rumbo.logs import configure_logging, log
from rumbo.settings import Settings
from rumbo.work.lanes import SLOTS, answer_wake_up
from rumbo.work.sweep import PERIODIC, schedule_sweep, sweep

# A job whose worker has been silent this long goes to another.
_HEARTBEAT = timedelta(seconds=10)


class _Slots(QueueManager):
    """PgQueuer limits a pool over all workers together. This leaves a job to a worker with room."""

    busy: Counter[str]

    def entrypoints_below_capacity_limits(self) -> set[QueueEntrypoint]:
        return {pool for pool in self.entrypoint_registry if self.busy[pool] < SLOTS[pool]}


async def work(runtime: Runtime) -> None:
    """Runs until `runtime.stopping` is set, and outlasts a database that goes away."""
    while not runtime.stopping.is_set():
        try:
            await _take_jobs(runtime)
        except Exception as error:
            log.warning("lost the database; reconnecting", error=repr(error))
            await asyncio.sleep(1)


async def _take_jobs(runtime: Runtime) -> None:
    db = await runtime.access.connect()
    # A job is only a hint that rows are due, so picking one up need not wait for the disk.
    await db.execute("SET synchronous_commit = off")
    manager = _Slots(queue(db))
    manager.busy = Counter()
    for pool in SLOTS:
        manager.entrypoint(pool)(_counted(runtime, manager.busy, pool))

    async def keep_sweeping() -> None:
        """The chain of sweeps breaks if the database refuses one link."""
        while not runtime.stopping.is_set():
            with suppress(*UNAVAILABLE):
                await schedule_sweep(runtime)
            with suppress(TimeoutError):
                await asyncio.wait_for(runtime.stopping.wait(), _HEARTBEAT.total_seconds() / 2)
        manager.shutdown.set()

    keeper = asyncio.create_task(keep_sweeping())
    try:
        await manager.run(
            dequeue_timeout=timedelta(seconds=1),
            batch_size=1,
            heartbeat_timeout=_HEARTBEAT,
            shutdown_on_listener_failure=True,
            log_aggregation_interval=timedelta(0),
        )
    finally:
        keeper.cancel()
        db.terminate()


def _counted(runtime: Runtime, busy: Counter[str], pool: str) -> Callable[[Job], Awaitable[None]]:
    async def do(job: Job) -> None:
        busy[pool] += 1
        try:
            await _do(runtime, pool, (job.payload or b"").decode())
        except UNAVAILABLE as error:
            log.warning("job put off; the sweep will bring it back", pool=pool, error=repr(error))
        finally:
            busy[pool] -= 1

    return do


async def _do(runtime: Runtime, pool: str, payload: str) -> None:
    if pool == "sweep":
        await sweep(runtime)
    elif pool == "upkeep":
        await PERIODIC[payload].work(runtime)
    else:
        project_id, lane_id = payload.split()
        await answer_wake_up(runtime, UUID(project_id), int(lane_id))


async def run_worker(runtime: Runtime) -> None:
    """`work`, as the whole life of a process."""
    for signum in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(signum, runtime.stopping.set)
    load_features()
    # Batches make many short-lived objects and few cycles; collecting often only costs time.
    gc.freeze()
    gc.set_threshold(50_000)
    log.info("worker ready", pid=os.getpid())
    await work(runtime)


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
