"""`rumbo serve`: the API in this process, and workers that it keeps alive beside it."""

import asyncio
import gc
import os
import signal
import socket
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

import uvicorn
from pydantic import SecretStr

from rumbo.app import create_app
from rumbo.db.migrate import migrate
from rumbo.db.runtime import UNAVAILABLE, Runtime
from rumbo.errors import SetupError
from rumbo.logs import log
from rumbo.settings import Settings
from rumbo.work.queues import watch_queues
from rumbo.worker import GRACE_SECONDS


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn would raise the signal again afterwards, before the workers have stopped."""
        yield


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise SetupError(f"Cannot listen on {host}:{port}: {error.strerror}") from None


async def serve(
    settings: Settings,
    listener: socket.socket,
    workers: int,
    when_ready: Callable[[Runtime, str], Awaitable[None]] | None = None,
) -> None:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    address = f"http://{host}:{port}"
    settings = settings.model_copy(
        update={"public_url": (settings.public_url or address).rstrip("/")}
    )
    async with Runtime.open(settings) as runtime:
        await migrate(runtime.access)
        await runtime.announce_address()
        config = uvicorn.Config(
            create_app(runtime),
            log_config=None,
            access_log=False,
            lifespan="off",
            server_header=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=10,
        )
        server = _Server(config)
        # Or each full collection would walk all the routes and models, while requests wait.
        gc.freeze()

        def stop() -> None:
            server.should_exit = True
            runtime.stopping.set()

        for signum in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(signum, stop)
        async with asyncio.TaskGroup() as tasks:
            watching = tasks.create_task(watch_queues(runtime))
            tasks.create_task(server.serve([listener])).add_done_callback(
                lambda _: watching.cancel()
            )
            for _ in range(workers):
                tasks.create_task(_keep_a_worker(runtime))
            print(f"Rumbo is serving on {address}", flush=True)
            if when_ready:
                try:
                    await when_ready(runtime, address)
                except UNAVAILABLE as error:
                    log.warning("lost the database while starting", error=repr(error))


async def _keep_a_worker(runtime: Runtime) -> None:
    environment = os.environ | {
        f"RUMBO_{name.upper()}": value.get_secret_value()
        if isinstance(value, SecretStr)
        else str(value)
        for name, value in runtime.settings
        if value is not None
    }
    stopping = asyncio.create_task(runtime.stopping.wait())
    while not stopping.done():
        # The worker stops when this pipe closes, so it does not outlive a killed server.
        worker = await asyncio.create_subprocess_exec(
            sys.executable,
            "-P",
            "-m",
            "rumbo.worker",
            stdin=asyncio.subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )
        ended = asyncio.create_task(worker.wait())
        await asyncio.wait((ended, stopping), return_when=asyncio.FIRST_COMPLETED)
        if not stopping.done():
            log.warning("a worker ended unasked; starting another", code=worker.returncode)
            await asyncio.wait([stopping], timeout=1)
            continue
        assert worker.stdin
        worker.stdin.close()
        await asyncio.wait([ended], timeout=GRACE_SECONDS + 5)
        with suppress(ProcessLookupError):
            worker.kill()
