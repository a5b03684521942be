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
def worker(
    queue: Annotated[
        list[str] | None,
        typer.Option(
            help="Take only urgent, bulk, urgent_sends, bulk_sends or chores. Repeatable.",
            show_default="all",
        ),
    ] = None,
) -> None:
    """Run one more worker, on this machine or another."""
    from rumbo.errors import SetupError
    from rumbo.work.queues import QUEUES
    from rumbo.worker import run_worker

    for name in queue or ():
        if name not in QUEUES:
            raise SetupError(f"There is no queue '{name}'. Choose from: {', '.join(QUEUES)}.")
    with_runtime(lambda runtime: run_worker(runtime, sorted(set(queue or QUEUES))))
