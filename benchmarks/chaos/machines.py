"""Two API servers and three workers as separate hosts on one PostgreSQL, and a cut cable."""

import asyncio
import json
import time
from bisect import bisect_left
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import httpx
from aiohttp import web
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from benchmarks.chaos.checks import check_counts_match_rows
from benchmarks.chaos.database import Database, until
from benchmarks.chaos.network import HUB, Host, make_hub
from rumbo.db import embedded
from rumbo.db.runtime import Runtime
from rumbo.settings import Settings
from tests.support.api import Api
from tests.support.documents import act, workflow
from tests.support.members import sign_in
from tests.support.receiver import Receiver

_RATE, _CONNECTIONS, _PEOPLE = 200, 30, 5_000
_SCHEDULES = 40
# Longer than leases and keepalives, so that both sides have given up on each other.
_CUT_SECONDS = 30
_KEY = "a master key for the chaos run"


class _Slow(Receiver):
    """Takes 100 ms, and notes when each request came, and from which host."""

    def __init__(self):
        super().__init__()
        self.arrivals, self.open, self.most_open = [], 0, 0

    async def _handle(self, request):
        self.arrivals.append((time.monotonic(), request.remote, request.headers["webhook-id"]))
        self.open += 1
        self.most_open = max(self.most_open, self.open)
        await asyncio.sleep(0.1)
        self.open -= 1
        return web.Response()

    async def __aenter__(self):
        await super().__aenter__()
        await web.TCPSite(self.runner, HUB, self.port).start()
        self.url = f"http://{HUB}:{self.port}"
        return self

    def ids(self):
        return {id for *_, id in self.arrivals}

    def busiest(self, seconds):
        times = [at for at, *_ in self.arrivals]
        return max(bisect_left(times, at + seconds) - n for n, at in enumerate(times))


class Machines:
    def __init__(self, folder, say):
        self.folder, self.say = folder, say

    async def __call__(self):
        async with AsyncExitStack() as stack:
            await self._start_together(stack)
            self.say("five hosts started together on an empty database")
            campaign, alarms = [await stack.enter_async_context(_Slow()) for _ in range(2)]
            bells = [await stack.enter_async_context(self._bell(one)) for one in self.servers]
            await self._begin_work(campaign, alarms)
            await until(lambda: len(campaign.arrivals) > 5 * _RATE and alarms.arrivals, "sending")
            await asyncio.gather(*(_hear(bell, 1) for bell in bells))
            figures = await self._cut_and_mend(campaign)
            await until(lambda: len(alarms.ids()) >= _SCHEDULES, "all schedules have fired")
            await until(lambda: len(campaign.ids()) >= _PEOPLE, "the campaign has ended")
            # A browser reconnects when its server says that it may have missed something.
            for server, bell in zip(self.servers, bells, strict=True):
                try:
                    await _hear(bell, _SCHEDULES)
                except ConnectionClosed:
                    assert server is self.servers[-1], "A server that was not cut off hung up."
                    async with self._bell(server) as again:
                        await _hear(again, _SCHEDULES)
                        await self.member.post("/notices/read", {})
                        await _hear(again, 0, exactly=True)
            return figures | await self._check(campaign, alarms)

    async def _start_together(self, stack):
        make_hub()
        cluster = embedded.Cluster(self.folder / "data")
        with patch.dict(embedded._SERVER_SETTINGS, listen_addresses=HUB):
            self.db = Database(stack.enter_context(cluster.in_use()))
        stack.callback(self.db.close)
        with (cluster.folder / "pg_hba.conf").open("a") as rules:
            rules.write(f"host all all {HUB}/24 trust\n")
        await self.db.rows("SELECT pg_reload_conf()")
        url = f"postgresql://rumbo@{HUB}/postgres"
        shared = {"RUMBO_DATABASE_URL": url, "RUMBO_SECRET_KEY": _KEY, "RUMBO_ALLOWED_HOSTS": HUB}
        hosts = [stack.enter_context(Host(self.folder, n, shared).plugged_in()) for n in range(5)]
        self.servers, self.workers = hosts[:2], hosts[2:]
        for host in self.servers:
            host.url = f"http://{host.address}:8400"
            host.spawn("serve", "--host", host.address, "--workers", "0")
        for host in self.workers:
            host.spawn("worker")
        for host in hosts:
            host.wait_for(host.processes[0], "serving on|worker ready")
        settings = Settings(database_url=url, direct_database_url=None, secret_key=_KEY)
        runtime = await stack.enter_async_context(Runtime.open(settings))
        self.api = await Api.for_new_project(runtime, self.servers[0].url, "UTC", is_test=False)
        stack.push_async_callback(self.api.close)
        self.member = await sign_in(self.api, "viewer")

    @asynccontextmanager
    async def _bell(self, server):
        url = f"ws://{server.address}:8400/api/notices/live?project={self.api.project.id}"
        headers = self.member.socket_headers | {"Origin": server.url}
        async with connect(url, additional_headers=headers, proxy=None, ping_interval=None) as bell:
            yield bell

    async def _begin_work(self, campaign, alarms):
        api = self.api
        limits = {"rate_per_second": _RATE, "connections": _CONNECTIONS}
        await api.put("/connectors/campaign", campaign.connector(**limits))
        await api.put("/connectors/alarms", alarms.connector())
        await api.add_people(_PEOPLE)
        await api.publish(workflow(act("webhook.send", connector="campaign")))
        notify = {"recipient_mode": "specific", "recipient_employee_ids": [self.member.member.id]}
        actions = (
            act("webhook.send", connector="alarms"),
            act("notification.send_internal", title="It is time", **notify),
        )
        first = datetime.now(UTC) + timedelta(seconds=4)
        for n in range(_SCHEDULES):
            trigger = {"type": "scheduled", "at": (first + timedelta(seconds=n)).isoformat()}
            await api.publish(workflow(*actions, trigger=trigger), f"alarm-{n}")
        await api.start()

    async def _cut_and_mend(self, campaign):
        """Cuts off the worker that is sending, and the second server."""
        [worker] = [host for host in self.workers if host.address == campaign.arrivals[-1][1]]
        server = self.servers[-1]
        worker.cut_off()
        server.cut_off()
        cut_at, claimed = time.monotonic(), await self.db.claimed()
        await until(lambda: self.db.all_tried(claimed), "others have taken over")
        taken_over = time.monotonic() - cut_at
        self.say(f"a worker and a server cut off; the rest took over in {taken_over:.1f} s")
        await asyncio.sleep(cut_at + _CUT_SECONDS - time.monotonic())
        worker.reconnect()
        server.reconnect()
        mended_at = time.monotonic()

        def worker_is_back():
            return self.db.value(
                "SELECT EXISTS (SELECT FROM pg_locks JOIN pg_stat_activity USING (pid)"
                " WHERE locktype = 'advisory' AND host(client_addr) = $1"
                " AND backend_start > now() - $2::float8 * interval '1 s')",
                *(worker.address, time.monotonic() - cut_at),
            )

        async with httpx.AsyncClient(trust_env=False, timeout=60) as http:

            async def server_is_back():
                return (await http.get(f"{server.url}/healthz")).is_success

            await until(worker_is_back, "the worker is back")
            await until(server_is_back, "the server is back")
        back = time.monotonic() - mended_at
        times = {"taken_over": round(taken_over, 1), "back_after_mending": round(back, 1)}
        return {"recovered_in_seconds": times}

    async def _check(self, campaign, alarms):
        unsent = "SELECT NOT EXISTS (SELECT FROM deliveries WHERE status <> 'sent')"
        await until(lambda: self.db.value(unsent), "every delivery is recorded")
        await check_counts_match_rows(self.db)
        starts = Counter(
            await self.db.column("SELECT workflow_id FROM executions WHERE kind = 'scheduled'")
        )
        assert list(starts.values()) == [1] * _SCHEDULES, f"Starts per schedule: {starts}"
        notices = await self.db.value("SELECT count(*) FROM notices")
        assert (len(alarms.ids()), notices, len(campaign.ids())) == (_SCHEDULES,) * 2 + (_PEOPLE,)
        senders = Counter(host for _, host, _ in campaign.arrivals)
        assert len(senders) > 1, "One worker sent everything, so no limit was shared."
        # A worker that runs late catches up on the moment that it has booked.
        assert campaign.busiest(5) <= 5.5 * _RATE, f"{campaign.busiest(5)} sends in 5 s."
        assert campaign.most_open <= _CONNECTIONS, f"{campaign.most_open} requests at once."
        return {
            "schedules_fired_once": len(starts),
            "notices_heard_on_each_server": notices,
            "sent_by_host": dict(senders),
            "rate_limit": _RATE,
            "busiest_second": campaign.busiest(1),
            "busiest_five_seconds_per_second": campaign.busiest(5) / 5,
            "connection_limit": _CONNECTIONS,
            "most_at_once": campaign.most_open,
            "repeated_under_their_id": len(campaign.arrivals) - _PEOPLE,
        }


async def _hear(bell, unread, exactly=False):
    """Sooner than the minute after which a server looks again by itself."""
    async with asyncio.timeout(45):
        while (heard := json.loads(await bell.recv())["unread"]) != unread:
            if heard > unread and not exactly:
                return
