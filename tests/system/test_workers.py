"""Real workers in this process: their queues, their connections, and starting together."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace

import asyncpg
import pytest
from pydantic import SecretStr

from rumbo.db.connection import END_ABANDONED, Access
from rumbo.db.migrate import migrate
from rumbo.db.runtime import Runtime
from rumbo.errors import SetupError
from rumbo.work import queues
from rumbo.work.lanes import open_lane
from rumbo.work.queues import QUEUES, unserved_queues
from rumbo.worker import work
from tests.support.api import Api, eventually
from tests.support.documents import act, delay, email, on_event, workflow
from tests.support.pgbouncer import PROGRAM, pgbouncer
from tests.support.servers import listening, migrated, serving

needs_pgbouncer = pytest.mark.skipif(not PROGRAM, reason="PgBouncer is not installed.")


@asynccontextmanager
async def installed(settings):
    with listening() as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        async with (
            migrated(settings.model_copy(update={"public_url": url})) as runtime,
            serving(runtime, listener),
        ):
            api = await Api.for_new_project(runtime, url, is_test=False)
            yield api
            await api.close()


@asynccontextmanager
async def worker(api, *only):
    async with Runtime.open(api.runtime.settings) as runtime:
        working = asyncio.create_task(work(runtime, only or QUEUES))
        try:
            yield
        finally:
            runtime.stopping.set()
            await working


def pooled(settings, url):
    urls = {"database_url": SecretStr(url), "direct_database_url": settings.database_url}
    return settings.model_copy(update=urls)


async def test_a_dedicated_worker_takes_only_its_queue_but_fires_every_timer(
    empty_database, receiver, monkeypatch
):
    complaints = []
    monkeypatch.setattr(queues, "_WATCH_SECONDS", 0.05)
    monkeypatch.setattr(queues.log, "error", lambda _text, queues: complaints.append(set(queues)))
    async with installed(empty_database) as api:
        assert await unserved_queues(api.runtime) == list(QUEUES)
        await api.put("/connectors/crm", receiver.connector())
        flow = workflow(delay(1, "seconds"), act("webhook.send"), trigger=on_event("go"))
        await api.publish(flow)
        await api.event("go", "ana")
        async with worker(api, "urgent"):
            await eventually(lambda: api.items("/deliveries"))
            await eventually(lambda: set(QUEUES) - {"urgent"} in complaints)
            assert not receiver.requests
            async with worker(api, "urgent_sends"):
                await eventually(lambda: receiver.requests)
                assert not {"urgent", "urgent_sends"} & set(await unserved_queues(api.runtime))


async def test_a_send_that_hangs_does_not_keep_a_worker_from_reconnecting(
    empty_database, mail, receiver
):
    hanging, release = asyncio.Event(), asyncio.Event()

    async def hang(_envelope):
        hanging.set()
        await release.wait()

    mail.on_data = hang
    async with installed(empty_database) as api, worker(api):
        await api.put("/connectors/mail", mail.connector())
        await api.put("/connectors/crm", receiver.connector())
        await api.add_people(1)
        await api.publish(workflow(email()))
        await api.publish(workflow(act("webhook.send"), trigger=on_event("go")), "hook")
        await api.start()
        await hanging.wait()
        admin = await asyncpg.connect(api.runtime.access.url)
        assert await admin.fetchval(
            "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity"
            " WHERE datname = current_database() AND application_name = 'rumbo direct'"
        )
        await admin.close()
        try:
            await api.event("go", "ana")
            await eventually(lambda: receiver.requests)
        finally:
            release.set()
    assert mail.recipients == ["p0@example.com"]


async def test_a_stopping_worker_gives_up_on_a_send_that_never_ends(
    empty_database, receiver, monkeypatch
):
    monkeypatch.setattr("rumbo.worker.GRACE_SECONDS", 0.1)
    receiver.respond = lambda _request: asyncio.Event().wait()
    async with installed(empty_database) as api:
        await api.put("/connectors/crm", receiver.connector(timeout_seconds=120))
        await api.publish(workflow(act("webhook.send"), trigger=on_event("go")))
        async with worker(api):
            await api.event("go", "ana")
            await eventually(lambda: receiver.requests)
        # Still claimed, so the end of its lease will mark it.
        assert await api.sql("SELECT FROM deliveries WHERE attempts = 0 AND lease_id IS NOT NULL")


async def test_a_client_that_freezes_within_a_statement_loses_its_locks(empty_database):
    async with migrated(empty_database) as runtime:
        await runtime.announce_address()
        access = runtime.access
        impatient = access.limits | {"idle_in_transaction_session_timeout": "100ms"}
        keeper = await replace(access, limits=impatient).connect()
        frozen, reading = [
            await asyncpg.connect(access.url, server_settings=access.session) for _ in range(2)
        ]
        await reading.execute("BEGIN; SELECT FROM served_address")
        await frozen.execute("BEGIN; SELECT FROM served_address FOR UPDATE")
        # Preparing leaves the statement open, where PostgreSQL's own timeout does not count.
        await frozen.prepare("SELECT 1")

        async def unlocked():
            await keeper.execute(END_ABANDONED)
            return await keeper.fetchval("SELECT url FROM served_address FOR UPDATE SKIP LOCKED")

        await eventually(unlocked)
        assert await reading.fetchval("SELECT 1") == 1
        for db in (keeper, frozen, reading):
            db.terminate()


async def test_a_locked_lane_does_not_keep_the_others_from_waking(api):
    runtime, project = api.runtime, api.project.id
    async with runtime.transaction(project) as tx:
        locked, free = [await open_lane(tx, "of this test", "chores") for _ in range(2)]
    async with runtime.transaction(project) as frozen:
        await frozen.execute("SELECT FROM lanes WHERE id = $1 FOR UPDATE", locked)
        await runtime.wake([locked, free])
    woken = await api.sql(
        "SELECT id FROM lanes WHERE waiting_since IS NOT NULL AND id = ANY($1)", [locked, free]
    )
    assert [id for (id,) in woken] == [free]


async def test_five_that_migrate_together_leave_one_schema(empty_database, runtime):
    access = await Access.of(empty_database.database_url.get_secret_value())
    await asyncio.gather(*(migrate(access) for _ in range(5)))
    schema = """
        SELECT relname, relforcerowsecurity, (SELECT count(*) FROM pg_policy WHERE polrelid = c.oid)
        FROM pg_class c WHERE relnamespace = current_schema()::regnamespace ORDER BY 1
    """
    db = await access.connect()
    assert await db.fetch(schema) == await runtime.pool.fetch(schema)
    assert await db.fetchval("SELECT count(*) FROM alembic_version") == 1
    await db.close()


@needs_pgbouncer
async def test_a_journey_runs_through_pgbouncer_and_projects_stay_apart(empty_database, mail):
    with pgbouncer(empty_database.database_url.get_secret_value(), size=3) as url:
        async with installed(pooled(empty_database, url)) as api, worker(api), worker(api):
            await api.put("/connectors/mail", mail.connector())
            await api.add_people(150)
            await api.publish(workflow(delay(1, "seconds"), email()))
            execution = await api.start()

            async def completed():
                return (await api.get(f"/executions/{execution}"))["status"] == "completed"

            await eventually(completed)
            assert len(mail.recipients) == len(set(mail.recipients)) == 150
            # The cluster's role is a superuser, which must not show through the pooler.
            other = await Api.for_new_project(api.runtime, api.url)
            assert await other.sql("SELECT FROM subscribers") == []
            await other.close()


@needs_pgbouncer
@pytest.mark.parametrize("ignoring", [False, True])
async def test_a_pooler_without_the_direct_address_is_refused(settings, ignoring):
    url = settings.database_url.get_secret_value()
    ignored = ",".join((await Access.of(url)).session) if ignoring else ""
    with (
        pgbouncer(url, more_config=f"ignore_startup_parameters = {ignored}") as pooler_url,
        pytest.raises(SetupError, match="Set RUMBO_DIRECT_DATABASE_URL"),
    ):
        await Access.of(pooler_url)


async def test_the_two_addresses_must_lead_to_one_database(settings, empty_database):
    urls = (one.database_url.get_secret_value() for one in (settings, empty_database))
    with pytest.raises(SetupError, match="leads to rumbo@postgres, but"):
        await Access.of(*urls)
