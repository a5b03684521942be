from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rumbo.cli.root import app, with_runtime

if TYPE_CHECKING:
    from rumbo.db.runtime import Runtime

commands = typer.Typer(help="Run Rumbo for other teams.", no_args_is_help=True)
app.add_typer(commands, name="system")


@commands.command()
def create() -> None:
    """Create the system project, with the platform's workflows, and print a link to own it."""
    from rumbo.hosting.workflows import create_system_project
    from rumbo.members.owners import setup_link

    async def create_it(runtime: "Runtime") -> str:
        project = await create_system_project(runtime)
        link = await setup_link(runtime, project.id)
        return f"secret_key  {project.secret_key}\n\nTo own the system project, open:\n\n  {link}"

    print(with_runtime(create_it))


@commands.command()
def export_status(folder: Annotated[Path, typer.Argument(file_okay=False)]) -> None:
    """Write the status page as static files, to be hosted elsewhere."""
    from rumbo.site.status import status_files

    files = with_runtime(status_files)
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
        print(folder / name)
