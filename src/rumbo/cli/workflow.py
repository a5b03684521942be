"""The commands for workflow files that need no server."""

import atexit
import gc
import json
from pathlib import Path
from typing import Annotated, Literal

import typer

import rumbo.engine
from rumbo.cli.root import app

commands = typer.Typer(
    help="Keep workflows, templates and segments in files.", no_args_is_help=True
)
app.add_typer(commands, name="workflow")

Paths = Annotated[
    list[Path] | None, typer.Argument(help="Files or folders.", show_default="this folder")
]


def _start_quickly() -> None:
    rumbo.engine.starts_quickly = True
    # Importing makes many objects and no garbage.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)


@commands.command()
def validate(
    paths: Paths = None,
    max_delay_days: Annotated[int, typer.Option(min=1, max=3_660, help="The project's.")] = 30,
) -> None:
    """Check files as publishing would, with no server."""
    _start_quickly()
    from rumbo.engine.project import ProjectSettings
    from rumbo.errors import Invalid
    from rumbo.scenarios.files import find_files
    from rumbo.scenarios.offline import find_problems

    if not (files := find_files(paths or [Path()])):
        raise Invalid("There are no workflow, template or segment files there.")
    failed = 0
    for file in files:
        problems = find_problems(file, ProjectSettings(max_delay_days=max_delay_days))
        for problem in problems:
            where = f"{problem.path}: " if problem.path else ""
            print(f"{file.path}: {problem.severity}: {where}{problem.message}")
        failed += any(problem.severity == "error" for problem in problems)
    print(f"{len(files) - failed} valid, {failed} with errors.")
    raise typer.Exit(bool(failed))


@commands.command()
def test(paths: Paths = None) -> None:
    """Play scenario files (KEY.test.yaml) on a virtual clock, with no server."""
    _start_quickly()
    from textwrap import indent

    from rumbo.errors import Invalid
    from rumbo.scenarios.files import find_scenarios
    from rumbo.scenarios.playing import play_file

    passed = failed = 0
    for file in find_scenarios(paths or [Path()]):
        try:
            for verdict in play_file(file):
                print(f"{'FAIL' if verdict.failure else 'ok  '} {file.path}: {verdict.name}")
                if verdict.failure:
                    print(indent(verdict.failure, "     "))
                passed, failed = passed + (not verdict.failure), failed + bool(verdict.failure)
        except Invalid as refusal:
            print(f"FAIL {refusal.detail}")
            failed += 1
    print(f"{passed} passed, {failed} failed.")
    raise typer.Exit(bool(failed))


@commands.command()
def schema(
    kind: Annotated[
        Literal["workflow", "template", "segment", "scenario"], typer.Argument()
    ] = "workflow",
) -> None:
    """Print the JSON Schema of a kind of file, for completion in editors."""
    from rumbo.scenarios.schemas import schema_of

    print(json.dumps(schema_of(kind), indent=2))
