from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

import typer

if TYPE_CHECKING:
    from rumbo.db.runtime import Runtime
    from rumbo.settings import Settings

T = TypeVar("T")

app = typer.Typer(
    help="Rumbo: a workflow engine for campaigns, conversations, approvals and webhooks.",
    no_args_is_help=True,
    add_completion=False,
    # These would print local variables, which may be secrets.
    pretty_exceptions_enable=False,
)


@contextmanager
def database() -> Iterator["Settings"]:
    """The operator's settings, with their database running."""
    from pydantic import ValidationError

    from rumbo.db.embedded import with_database
    from rumbo.errors import SetupError, faults_of
    from rumbo.logs import configure_logging
    from rumbo.settings import Settings

    try:
        settings = Settings()
    except ValidationError as error:
        fault = faults_of(error.errors())[0]
        raise SetupError(f"RUMBO_{fault.path.upper()}: {fault.message}") from None
    configure_logging(settings.log_level)
    with with_database(settings) as ready:
        yield ready


def with_runtime(work: Callable[["Runtime"], Awaitable[T]]) -> T:
    """Runs one operation on the migrated database, whether or not `rumbo serve` is running."""
    import uvloop

    from rumbo.db.migrate import migrate
    from rumbo.db.runtime import Runtime
    from rumbo.features import load_features

    async def run(settings: "Settings") -> T:
        async with Runtime.open(settings) as runtime:
            await migrate(runtime.access)
            load_features()
            return await work(runtime)

    with database() as settings:
        return uvloop.run(run(settings))
