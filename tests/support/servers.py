import asyncio
import socket
from contextlib import asynccontextmanager

import uvicorn

from rumbo.app import create_app
from rumbo.db.migrate import migrate
from rumbo.db.runtime import Runtime


def listening():
    return socket.create_server(("127.0.0.1", 0))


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
    yield runtime.settings.public_url
    web.should_exit = web.force_exit = True
    await running
