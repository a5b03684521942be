import os
from typing import Annotated

import typer

from rumbo.cli.root import app, database, with_runtime

Port = Annotated[int, typer.Option(min=0, max=65_535, help="0 picks a free one.")]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@app.command()
def serve(
    host: str = "127.0.0.1",
    port: Port = 8400,
    workers: Annotated[int | None, typer.Option(min=0, show_default="one per core")] = None,
) -> None:
    """Migrate, then run the API, the console and the workers."""
    import uvloop

    from rumbo import server
    from rumbo.members.owners import print_setup_link

    count = _cores() if workers is None else workers
    with server.listen(host, port) as listener, database() as settings:
        uvloop.run(server.serve(settings, listener, count, print_setup_link))


@app.command()
def demo(port: Port = 8400) -> None:
    """Serve, with a sample test project whose journeys are already running."""
    import uvloop

    from rumbo import server
    from rumbo.demo import show_demo

    with server.listen("127.0.0.1", port) as listener, database() as settings:
        uvloop.run(server.serve(settings, listener, min(_cores(), 2), show_demo))


@app.command()
def worker() -> None:
    """Run one more worker, on this machine or another."""
    from rumbo.worker import run_worker

    with_runtime(run_worker)
