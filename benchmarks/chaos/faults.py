"""The faults. Each strikes while messages are in flight, and ends when Rumbo has recovered."""

import asyncio
import time
from contextlib import asynccontextmanager, suppress

import psutil

from benchmarks.chaos.database import until
from rumbo.delivery.leases import LEASE_SECONDS

FAULTS = (
    "upset_the_providers",
    "kill_a_worker",
    "freeze_a_worker",
    "kill_the_api",
    "crash_postgres",
    "break_everything",
)

_STALLED = """
SELECT count(*) FROM pg_stat_activity WHERE application_name = 'rumbo' AND backend_xid IS NOT NULL
AND wait_event IN ('ClientRead', 'ClientWrite') AND state_change < now() - interval '0.1 s'
"""


def _ports(worker):
    with suppress(psutil.Error):
        return {link.laddr.port for link in worker.net_connections("tcp")}
    return set()


def _is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


class Faults:
    def __init__(self, run):
        self.run = run
        self.victims = []
        """Of each worker that was killed or frozen, the ports of its connections."""
        self.frozen, self.crashes, self.claimed = [], 0, []

    async def stop_a_worker_gracefully(self):
        async with self._in_flight() as worker:
            worker.terminate()
            await asyncio.sleep(0.3)
        await until(lambda: _is_gone(worker), "the worker has stopped")
        await until(lambda: self.run.db.all_tried(self.claimed), "its messages have left")
        marked = await self.run.db.value("SELECT count(*) FROM deliveries WHERE may_have_repeated")
        copies = (len(one) for provider in self.run.providers for one in provider.taken.values())
        assert (marked, max(copies)) == (0, 1), "A graceful stop repeated a message."

    async def kill_a_worker(self):
        async with self._in_flight() as worker:
            self._kill(worker)
        await self.run.recovery(self.claimed)

    async def freeze_a_worker(self):
        async with self._in_flight() as worker:
            # At the worst moment, if one comes: with rows locked.
            for _ in range(30):
                worker.suspend()
                await asyncio.sleep(0.12)
                if await self.run.db.value(_STALLED):
                    break
                worker.resume()
                await asyncio.sleep(self.run.dice.uniform(0, 0.05))
            self._freeze(worker)
        await self._recover_and_thaw()

    async def kill_the_api(self):
        async with self._in_flight():
            self.run.server.kill()
        await asyncio.gather(self.run.serve(), self.run.recovery(self.claimed))

    async def crash_postgres(self):
        async with self._in_flight():
            self._crash_postgres()
        await self.run.recovery(self.claimed)

    async def upset_the_providers(self):
        """Each hangs, resets and throttles, in a seeded order."""
        run, each = self.run, self.run.plan.provider_faults
        seconds = run.plan.hang_seconds
        await run.api.put("/connectors/hooks", run.hooks.connector(timeout_seconds=seconds / 2))
        for provider in run.providers:
            script = ["hang", "reset"] * each + ["throttle"] * min(each, 3)
            provider.moods.script = run.dice.sample(script, len(script))
            provider.moods.hang_seconds = seconds
        await until(lambda: not any(p.moods.script for p in run.providers), "providers are calm")
        await run.api.put("/connectors/hooks", run.hooks.connector(timeout_seconds=60))
        if run.plan.real_clock:
            await run.recovery(await run.db.claimed())

    async def break_everything(self):
        """One worker frozen and another killed, with the API and PostgreSQL, in one instant."""
        async with self._in_flight() as worker:
            other = self.run.dice.choice([one for one in self.run.workers() if one != worker])
            frozen, killed = self.run.dice.sample((worker, other), 2)
            self._freeze(frozen)
            self.run.server.kill()
            self._kill(killed)
            self._crash_postgres()
        await asyncio.gather(self.run.serve(), self._recover_and_thaw())

    @asynccontextmanager
    async def _in_flight(self):
        """Gives a worker whose email the mail server has taken, but not yet confirmed."""
        run = self.run

        def sending():
            ports = run.mail.moods.unanswered.keys()
            return ports and [worker for worker in run.workers() if ports & _ports(worker)]

        await until(lambda: len(run.workers()) == run.plan.workers, "all workers are there")
        for provider in run.providers:
            provider.moods.answering.clear()
        try:
            worker = run.dice.choice(await until(sending, "an email is in flight"))
            await asyncio.sleep(run.dice.uniform(0.1, 0.5))
            self.claimed = await run.db.claimed()
            yield worker
        finally:
            for provider in run.providers:
                provider.moods.answer_again()

    def _kill(self, worker):
        worker.suspend()
        self.victims.append(_ports(worker))
        worker.kill()

    def _freeze(self, worker):
        worker.suspend()
        self.victims.append(_ports(worker))
        self.frozen.append(worker)

    async def _recover_and_thaw(self):
        past_its_leases = time.monotonic() + LEASE_SECONDS + 1
        await self.run.recovery(self.claimed)
        await asyncio.sleep(past_its_leases - time.monotonic())
        self.frozen.pop().resume()

    def _crash_postgres(self):
        pid = (self.run.cluster.folder / "postmaster.pid").read_text().split()[0]
        postmaster = psutil.Process(int(pid))
        postmaster.suspend()
        for process in (*postmaster.children(), postmaster):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.crashes += 1
