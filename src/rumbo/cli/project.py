import json
from typing import Annotated

import typer

from rumbo.cli.root import app, with_runtime

commands = typer.Typer(help="Manage projects.", no_args_is_help=True)
app.add_typer(commands, name="project")


@commands.command()
def create(
    name: str,
    timezone: Annotated[str | None, typer.Option(help="An IANA zone: Europe/Madrid.")] = None,
    test: Annotated[bool, typer.Option("--test", help="With a movable clock.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Create a project and print its keys, which are shown only once."""
    from pydantic import ValidationError

    from rumbo.errors import Invalid, faults_of
    from rumbo.projects.projects import NewProject, create_project

    try:
        new = NewProject(name=name, timezone=timezone, is_test=test)
    except ValidationError as error:
        raise Invalid.of(faults_of(error.errors())) from None
    project = with_runtime(lambda runtime: create_project(runtime, new))
    fields = {name: str(value) for name, value in vars(project).items()}
    print(json.dumps(fields) if as_json else "\n".join(f"{k:<11} {v}" for k, v in fields.items()))
