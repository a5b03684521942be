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

    from rumbo.db.runtime import Runtime
    from rumbo.errors import Invalid, faults_of
    from rumbo.members.owners import setup_link
    from rumbo.projects.projects import CreatedProject, NewProject, create_project

    try:
        new = NewProject(name=name, timezone=timezone, is_test=test)
    except ValidationError as error:
        raise Invalid.of(faults_of(error.errors())) from None

    async def create_with_link(runtime: Runtime) -> tuple[CreatedProject, str]:
        project = await create_project(runtime, new)
        return project, await setup_link(runtime, project.id)

    project, link = with_runtime(create_with_link)
    fields = {name: str(value) for name, value in vars(project).items()}
    print(json.dumps(fields) if as_json else "\n".join(f"{k:<11} {v}" for k, v in fields.items()))
    typer.echo(f"\nIts first owner opens this link, once, within a day:\n\n  {link}", err=True)
