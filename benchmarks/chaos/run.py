"""A campaign on a real `rumbo serve`, while things break around it."""

import asyncio
import random
import re
import time
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass

import psutil

from benchmarks.chaos.checks import CHECKS, check_counts_match_rows
from benchmarks.chaos.database import Database, until
from benchmarks.chaos.faults import FAULTS, Faults
from benchmarks.chaos.journey import Customer
from benchmarks.chaos.providers import Hooks, Mail, Resend
from rumbo.db.embedded import Cluster
from tests.support.api import Api
from tests.support.processes import Installation

RECOVERY_SECONDS = 60

_UNFINISHED = """
SELECT (SELECT coalesce(sum(amount), 0) FROM run_counts
        WHERE measure IN ('running', 'waiting', 'waiting_for_reply'))
     + (SELECT count(*) FROM deliveries WHERE due_at IS NOT NULL)
     + (SELECT count(*) FROM chores WHERE status = 'running')
"""
_OLD_TRANSACTIONS = """
SELECT count(*) FROM pg_stat_activity
WHERE application_name = 'rumbo' AND xact_start < now() - $1::float8 * interval '1 s'
"""


@dataclass(frozen=True)
class Plan:
    people: int
    workers: int
    sending_seconds: int
    """The first email is paced to take this long, so that the campaign lasts through the faults."""
    provider_faults: int
    hang_seconds: float
    faults: tuple[str, ...]
    """In turn, after a graceful stop, which goes first so that no repeat can have another cause."""
    real_clock: bool
    """Whether the project's clock is left alone until the last fault is over."""

    @classmethod
    def full(cls, people, faults=FAULTS):
        return cls(people, 3, 120, 12, 6, faults, True)

    @classmethod
    def short(cls):
        return cls(800, 2, 8, 1, 1, ("upset_the_providers", "break_everything"), False)


class Run:
    def __init__(self, plan, seed, folder, say=lambda _line: None):
        self.plan, self.dice, self.say = plan, random.Random(seed), say
        self.rumbo, self.cluster = Installation(folder), Cluster(folder / "data")
        self.providers = self.mail, self.hooks, self.resend = Mail(), Hooks(), Resend()
        self.faults = Faults(self)
        self.port, self.recovered_in, self._workers_seen = 0, None, set()

    async def __call__(self):
        """Returns its figures, or raises an `AssertionError` that names the broken promise."""
        async with AsyncExitStack() as stack:
            await self._set_up(stack)
            began = time.monotonic()
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self.customer.sign_up_visitors())
                deciding = tasks.create_task(self.customer.decide())
                hurry = None if self.plan.real_clock else tasks.create_task(self._hurry())
                recoveries = await self._strike()
                self.customer.open = False
                await self.api.put("/connectors/smtp", self.mail.connector(connections=150))
                hurry = hurry or tasks.create_task(self._hurry())
                await self._finish()
                hurry.cancel()
                deciding.cancel()
            # The last visitor may have come in after that.
            await self._finish()
            figures = {"people": self.plan.people, "seconds": round(time.monotonic() - began)}
            for check in CHECKS:
                figures |= await check(self, self.customer.audience + self.customer.visitors)
            return figures | {"recovered_in_seconds": recoveries}

    async def _set_up(self, stack):
        stack.enter_context(self.rumbo)
        self.db = Database(stack.enter_context(self.cluster.in_use()))
        stack.callback(self.db.close)
        stack.callback(self._kill_workers)
        for provider in self.providers:
            await stack.enter_async_context(provider)
        _, project = await asyncio.gather(
            self.serve(), asyncio.to_thread(self.rumbo.create_project)
        )
        self.api = Api(self.server.url, project)
        stack.push_async_callback(self.api.close)
        rate = self.plan.people / self.plan.sending_seconds
        await self.api.put(
            "/connectors/smtp", self.mail.connector(connections=150, rate_per_second=rate)
        )
        await self.api.put("/connectors/hooks", self.hooks.connector(timeout_seconds=60))
        await self.api.put("/connectors/resend", self.resend.connector(requests_per_second=50))
        self.customer = Customer(self.api, random.Random(self.dice.random()))
        await self.customer.start_campaign(self.plan.people)

    async def serve(self):
        """All that is done for Rumbo: what a service manager does for a process that has died."""
        if self.port:
            await asyncio.to_thread(self.server.wait)
        self.server = await asyncio.to_thread(self.rumbo.serve, self.plan.workers, self.port)
        self.port = int(self.server.url.rpartition(":")[2])

    def workers(self):
        """Those that are ready for work."""
        ready = re.findall(r'"pid": (\d+)', self.server.output.read_text())
        workers = [one for one in self.rumbo.workers_of(self.server) if str(one.pid) in ready]
        self._workers_seen.update(workers)
        return workers

    def _kill_workers(self):
        """A frozen one would outlive a run that has failed."""
        for worker in self._workers_seen:
            with suppress(psutil.Error):
                worker.kill()

    async def _strike(self):
        names = ["stop_a_worker_gracefully", *self.plan.faults]
        if self.plan.real_clock:
            names[1:] = self.dice.sample(self.plan.faults, len(self.plan.faults))
        recoveries = {}
        await until(lambda: all(one.taken for one in self.providers), "the campaign is under way")
        for name in names:
            done, self.recovered_in = len(self.resend.taken), None
            await getattr(self.faults, name)()
            await check_counts_match_rows(self.db)
            took = self.recovered_in
            outcome = "done" if took is None else f"recovered in {took} s"
            self.say(f"{name}, with {done:,} people through: {outcome}")
            if took is not None:
                recoveries[name] = took
        return recoveries

    async def recovery(self, claimed):
        """Nothing that was held at the fault still is, and a newcomer gets to the journey's end."""
        began, visitors = time.monotonic(), self.customer.visitors
        newcomer = f"v{len(visitors) + 1}"

        async def no_old_transaction():
            return not await self.db.value(_OLD_TRANSACTIONS, time.monotonic() - began)

        await until(lambda: newcomer in self.resend.taken, "a newcomer is through")
        await until(lambda: self.db.all_tried(claimed), "the claimed messages have left")
        await until(no_old_transaction, "the transactions from before have ended")
        self.recovered_in = round(time.monotonic() - began, 1)

    async def _hurry(self):
        """Moves the project's clock over retry delays and the minute to undo a decision."""
        while True:
            await self.db.rows("UPDATE projects SET clock_offset = clock_offset + '61 s'")
            await asyncio.sleep(0.5)

    async def _finish(self):
        """Waits for as long as there is progress."""
        while left := await self.db.value(_UNFINISHED):
            heard = sum(len(provider.taken) for provider in self.providers)

            async def progress():
                more = sum(len(provider.taken) for provider in self.providers) > heard
                return more or await self.db.value(_UNFINISHED) < left

            await asyncio.sleep(0.3)
            await until(progress, f"{left} runs and messages go on", RECOVERY_SECONDS)
