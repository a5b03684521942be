from pathlib import Path
from typing import Annotated

import typer

from rumbo.cli.root import app, database


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(dir_okay=False)],
    with_key: Annotated[
        bool, typer.Option("--with-key", help="Whoever has the file can then read its secrets.")
    ] = False,
) -> None:
    """Write every project to one file, while Rumbo runs or not."""
    import uvloop

    from rumbo.operations.backups import back_up

    with database() as settings:
        manifest = uvloop.run(back_up(settings, file, with_key))
    print(f"Saved {manifest.summary}.")
    if not with_key:
        print("Restoring it needs today's master key. Keep a copy of that somewhere else.")


@app.command()
def restore(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)]) -> None:
    """Load a backup into a database that has no projects."""
    import uvloop

    from rumbo.operations.backups import restore

    with database() as settings:
        manifest = uvloop.run(restore(settings, file))
    print(f"Restored and counted {manifest.summary}.")
