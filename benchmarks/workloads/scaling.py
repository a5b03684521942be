"""More workers, a pooler, and what a run costs the one PostgreSQL."""

import asyncio
import time

import psutil

from benchmarks.chaos.database import until
from benchmarks.chaos.providers import Mail
from benchmarks.rig import workload
from benchmarks.workloads.engine import add_audience, connect_sink
from tests.support.api import Api
from tests.support.documents import act, delay, email, on_event, tag, workflow
from tests.support.pgbouncer import PROGRAM, pgbouncer

_POST = act("webhook.send", template='{"person": "{{ subscriber.external_id }}"}')
_TWO_POSTS = (tag("seen"), _POST, delay(1, "seconds"), _POST)


async def _restart(rig, workers):
    await rig.stop_rumbo()
    rig.server = rig.rumbo.serve(workers=workers)
    rig.api = Api(rig.server.url, rig.api.project)


async def _steady_rate(rig, receiver, key):
    """Over five seconds, after one in which the workers join in."""
    receiver.taken.clear()
    execution = await rig.api.start(key=key)
    await until(lambda: receiver.taken, "the first message has arrived")
    await asyncio.sleep(1)
    before, began = len(receiver.taken), time.monotonic()
    await asyncio.sleep(5)
    rate = (len(receiver.taken) - before) / (time.monotonic() - began)
    assert (await rig.api.get(f"/executions/{execution}"))["status"] == "running"
    assert all(len(copies) == 1 for copies in receiver.taken.values())
    await rig.api.post(f"/executions/{execution}/cancel")
    return round(rate)


@workload
async def slow_receiver(rig):
    """Emails a second with one, two and three workers, to a server that takes 100 ms for each."""
    await add_audience(rig, 9_000)
    rates = {}
    for workers in (1, 2, 3):
        await _restart(rig, workers)
        async with Mail() as mail:
            mail.moods.usual_seconds = 0.1
            key = f"with-{workers}"
            await rig.api.put(f"/connectors/{key}", mail.connector(connections=600))
            await rig.api.publish(workflow(email(connector=key)), key)
            rates[workers] = await _steady_rate(rig, mail, key)
            await asyncio.to_thread(rig.rumbo.interrupt, rig.server)
    return {"per_second_by_workers": rates}


def _postgres_cpu(rig):
    pid = (rig.rumbo.folder / "data/postgres/postmaster.pid").read_text().split()[0]
    postmaster = psutil.Process(int(pid))
    # The postmaster's own figures include those of the backends that have ended.
    return sum(sum(one.cpu_times()[:4]) for one in (postmaster, *postmaster.children()))


async def _cost(rig, runs, work):
    """Per run, from a checkpoint on, and with the vacuuming that it makes necessary."""
    gauges = "SELECT pg_current_wal_lsn() - '0/0', pg_database_size(current_database())"
    await rig.sql("VACUUM ANALYZE")
    await rig.sql("CHECKPOINT")
    (wal, disk), cpu, began = await rig.sql(gauges), _postgres_cpu(rig), time.monotonic()
    await work()
    seconds = time.monotonic() - began
    await rig.sql("VACUUM runs, deliveries, signals")
    await rig.sql("CHECKPOINT")
    wal_after, disk_after = await rig.sql(gauges)
    return {
        "runs": runs,
        "per_second": round(runs / seconds),
        "cpu_us": round((_postgres_cpu(rig) - cpu) / runs * 1e6),
        "wal_bytes": round((wal_after - wal) / runs),
        "disk_bytes": round((disk_after - disk) / runs),
    }


async def _campaign(rig, key, messages):
    goal = (await rig.received())[0] + messages
    execution = await rig.api.start(key=key)
    await rig.received(goal)
    await rig.completed(execution)


async def _events(rig, count, at_once):
    """Each in a request of its own."""
    goal, people = (await rig.received())[0] + count, iter(range(count))

    async def post():
        for n in people:
            await rig.api.event("go", f"p{n}")

    await asyncio.gather(*(post() for _ in range(at_once)))
    await rig.received(goal)


async def _prepare(rig, people):
    await connect_sink(rig)
    await rig.api.publish(workflow(*_TWO_POSTS), "journey")
    await rig.api.publish(workflow(_POST, trigger=on_event("go")), "event")
    await add_audience(rig, people)


@workload
async def database_cost(rig):
    """PostgreSQL's CPU time, WAL and disk per run: in campaigns, and for single events."""
    people, events = rig.size(30_000), rig.size(600)
    await _prepare(rig, people)
    config = {"host": "127.0.0.1", "port": rig.smtp_port, "security": "none"}
    connector = {"type": "smtp", "config": config | {"from_address": "news@example.com"}}
    await rig.api.put("/connectors/mail", connector)
    await rig.api.publish(workflow(email("For {{ subscriber.name }}")), "email")
    return {
        "one_email": await _cost(rig, people, lambda: _campaign(rig, "email", people)),
        "two_webhooks": await _cost(rig, people, lambda: _campaign(rig, "journey", 2 * people)),
        "single_event": await _cost(rig, events, lambda: _events(rig, events, 4)),
    }


@workload
async def through_pgbouncer(rig):
    """Two of the jobs of `database_cost`, with a PgBouncer in transaction mode in between."""
    if not PROGRAM:
        return {"not_run": "PgBouncer is not installed."}
    people, events = rig.size(30_000), rig.size(600)
    with pgbouncer(rig.database_url) as url:
        rig.rumbo.environment |= {
            "RUMBO_DATABASE_URL": url,
            "RUMBO_DIRECT_DATABASE_URL": rig.database_url,
            "RUMBO_SECRET_KEY": (rig.rumbo.folder / "data/master.key").read_text().strip(),
        }
        await _restart(rig, psutil.cpu_count())
        await _prepare(rig, people)
        figures = {
            "two_webhooks": await _cost(rig, people, lambda: _campaign(rig, "journey", 2 * people)),
            "single_event": await _cost(rig, events, lambda: _events(rig, events, 4)),
        }
        await rig.stop_rumbo()
    return figures
