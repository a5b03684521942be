import asyncio
import secrets
import socket
from contextlib import asynccontextmanager

import asyncpg
import uvicorn
from pydantic import SecretStr

from rumbo.app import create_app
from rumbo.db.migrate import migrate
from rumbo.db.runtime import Runtime


def listening():
    listener = socket.create_server(("127.0.0.1", 0))
    # uvloop sets this, and asyncio does not. Without it each answer waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@asynccontextmanager
async def migrated(settings):
    async with Runtime.open(settings) as runtime:
        await migrate(runtime.access)
        yield runtime


@asynccontextmanager
async def serving(runtime, listener):
    app = create_app(runtime)
    web = uvicorn.Server(
        uvicorn.Config(app, log_config=None, lifespan="off", timeout_keep_alive=600)
    )
    running = asyncio.create_task(web.serve([listener]))
    try:
        yield runtime.settings.public_url
    finally:
        web.should_exit = web.force_exit = True
        await running


@asynccontextmanager
async def own_database(settings, listener, **changes):
    """A runtime for tests that change a whole installation, as the system project does."""
    url, name = settings.database_url.get_secret_value(), f"own_{secrets.token_hex(4)}"
    admin = await asyncpg.connect(url)
    await admin.execute(f"CREATE DATABASE {name}")
    await admin.close()
    own = {
        "database_url": SecretStr(url.replace("@/postgres", f"@/{name}")),
        "public_url": f"http://127.0.0.1:{listener.getsockname()[1]}",
    }
    async with migrated(settings.model_copy(update=own | changes)) as opened:
        yield opened
