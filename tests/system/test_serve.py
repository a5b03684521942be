"""The real command, with real workers and its own embedded database."""

import asyncio
import signal
from contextlib import asynccontextmanager, suppress

import asyncpg
import httpx
import psutil
import pytest

from tests.support.api import Api, eventually
from tests.support.documents import act, delay, email, on_event, workflow
from tests.support.processes import Installation


@pytest.fixture
def rumbo(tmp_path):
    with Installation(tmp_path) as installation:
        yield installation


@asynccontextmanager
async def client(server, project):
    api = Api(server.url, project)
    yield api
    await api.close()


async def completes(api, execution):
    async def completed():
        return (await api.get(f"/executions/{execution}"))["status"] == "completed"

    await eventually(completed, seconds=90)


def postmaster(rumbo):
    return psutil.Process(
        int((rumbo.folder / "data/postgres/postmaster.pid").read_text().split()[0])
    )


async def test_the_demo_runs_and_ctrl_c_leaves_nothing_behind(rumbo):
    demo = rumbo.spawn("demo", "--port", "0")
    rumbo.wait_for(demo, "Press Ctrl-C")
    children = [postmaster(rumbo), *rumbo.workers_of(demo)]
    assert children[0].uids().real != 0
    assert rumbo.interrupt(demo) == 0
    assert "Traceback" not in demo.output.read_text()
    await eventually(lambda: all(not c.is_running() or c.status() == "zombie" for c in children))


async def test_after_a_kill_the_next_start_finishes_the_journey(rumbo, receiver):
    server = rumbo.serve(workers=2)
    project = rumbo.create_project()
    async with client(server, project) as api:
        await api.put("/connectors/crm", receiver.connector())
        await api.add_people(50)
        await api.publish(workflow(delay(3, "seconds"), act("webhook.send")))
        execution = await api.start()
    database = postmaster(rumbo)
    for process in (*rumbo.workers_of(server), server, database, *database.children()):
        with suppress(psutil.NoSuchProcess):
            process.kill()

    async with client(rumbo.serve(workers=2), project) as api:
        await completes(api, execution)
        await eventually(lambda: len(receiver.requests) >= 50)
    assert len({request.json["recordId"] for request in receiver.requests}) == 50


async def test_a_hang_up_a_pause_and_a_restart_repeat_nothing(rumbo, mail):
    async def hang_up_after_four(_address):
        if len(mail.recipients) == 4 and not hung_up.is_set():
            hung_up.set()
            await paused.wait()
            mail.hang_up()

    hung_up, paused = asyncio.Event(), asyncio.Event()
    mail.on_mail = hang_up_after_four
    server = rumbo.serve()
    project = rumbo.create_project()
    async with client(server, project) as api:
        await api.put("/connectors/mail", mail.connector(connections=1))
        await api.add_people(10)
        await api.publish(workflow(email()))
        execution = await api.start()
        await hung_up.wait()
        await api.post(f"/executions/{execution}/pause")
        paused.set()
    assert await asyncio.to_thread(rumbo.interrupt, server) == 0

    async with client(await asyncio.to_thread(rumbo.serve), project) as api:
        await api.post(f"/executions/{execution}/resume")
        await completes(api, execution)
    assert sorted(mail.recipients) == [f"p{n}@example.com" for n in range(10)]


async def test_a_worker_that_dies_is_replaced_and_none_outlives_the_server(rumbo, receiver):
    server = rumbo.serve()
    [worker] = rumbo.workers_of(server)
    worker.kill()
    async with client(server, rumbo.create_project()) as api:
        await api.put("/connectors/crm", receiver.connector())
        await api.publish(workflow(act("webhook.send"), trigger=on_event("go")))
        await api.event("go", "ana")
        await eventually(lambda: receiver.requests)
    [worker] = rumbo.workers_of(server)
    server.kill()
    await eventually(lambda: not worker.is_running() or worker.status() == "zombie")


async def test_the_embedded_database_is_started_again_when_it_is_stopped_from_outside(rumbo):
    server = rumbo.serve(workers=0)
    database = postmaster(rumbo)
    database.send_signal(signal.SIGQUIT)
    rumbo.wait_for(server, "starting it again")
    async with httpx.AsyncClient(trust_env=False) as http:

        async def healthy():
            return (await http.get(f"{server.url}/healthz")).is_success

        await eventually(healthy)
    assert postmaster(rumbo).pid != database.pid


async def test_an_outside_database_needs_only_its_owner(rumbo, settings):
    url = settings.database_url.get_secret_value()
    admin = await asyncpg.connect(url)
    await admin.execute("CREATE ROLE managed LOGIN")
    await admin.execute("CREATE DATABASE managed OWNER managed")
    await admin.close()
    rumbo.environment["RUMBO_DATABASE_URL"] = url.replace("rumbo@/postgres", "managed@/managed")
    assert "RUMBO_SECRET_KEY" in rumbo.run("worker").stderr

    rumbo.environment["RUMBO_SECRET_KEY"] = "a master key for this test"
    rumbo.spawn("worker")
    async with client(rumbo.serve(workers=0), rumbo.create_project("--test")) as api:
        await api.add_people(3)
        await api.publish(workflow(email()))
        await completes(api, await api.start())
    assert not (rumbo.folder / "data").exists()


def test_mistakes_on_the_command_line_get_a_plain_message(rumbo, listener):
    wrong_zone = rumbo.run("project", "create", "Shop", "--timezone", "Mars/Base")
    assert (wrong_zone.returncode, "not an IANA time zone" in wrong_zone.stderr) == (1, True)
    taken = rumbo.run("serve", "--port", str(listener.getsockname()[1]))
    assert taken.stderr.startswith("rumbo: Cannot listen on")
    assert "Choose from: urgent, bulk" in rumbo.run("worker", "--queue", "mail").stderr
