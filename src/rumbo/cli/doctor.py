import json
from typing import Annotated

import typer

from rumbo.cli.root import app, database

_COLOURS = {"ok": "green", "warning": "yellow", "failure": "red"}


@app.command()
def doctor(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Check the database, the master key, the workers and the backlog. A failure exits with 1."""
    import uvloop

    from rumbo.errors import SetupError
    from rumbo.features import load_features
    from rumbo.operations.doctor import Finding, examine
    from rumbo.settings import Settings

    load_features()
    try:
        with database() as settings:
            findings = uvloop.run(examine(settings, embedded=not Settings().database_url))
    except SetupError as error:
        findings = [Finding("failure", "set-up", str(error))]
    if as_json:
        print(json.dumps([finding._asdict() for finding in findings]))
    else:
        for level, check, detail in findings:
            typer.echo(f"{typer.style(f'{level:<8}', _COLOURS[level])} {check:<15} {detail}")
    raise typer.Exit(any(finding.level == "failure" for finding in findings))
