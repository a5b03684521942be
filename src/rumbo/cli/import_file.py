import json
import time
from pathlib import Path
from typing import Annotated, Any

import typer

from rumbo.cli.client import Client
from rumbo.cli.root import app

_POLL_SECONDS = 0.2


@app.command("import")
def import_file(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="CSV, TSV or xlsx.")],
    column: Annotated[
        list[str] | None,
        typer.Option("--map", help="HEADING=FIELD, HEADING=attributes.NAME, or HEADING= to skip."),
    ] = None,
    tag: Annotated[list[str] | None, typer.Option(help="Add this tag to everyone.")] = None,
    country: Annotated[str, typer.Option(help="Of national phone numbers: GT.")] = "",
    sheet: Annotated[str, typer.Option(help="Of a workbook that has several.")] = "",
    encoding: Annotated[str, typer.Option(help="If not UTF-8, UTF-16 or Windows-1252.")] = "",
    unsubscribe: Annotated[bool, typer.Option("--unsubscribe", help="All have opted out.")] = False,
    start_workflows: Annotated[
        bool, typer.Option("--start-workflows", help="Let it start journeys.")
    ] = False,
    preview: Annotated[bool, typer.Option("--preview", help="Only show the mapping.")] = False,
) -> None:
    """Import subscribers. Exits with 1 if it fails or refuses any row."""
    from rich.console import Console

    pairs = [one.rpartition("=") for one in column or ()]
    if not all(equals for _, equals, _ in pairs):
        raise typer.BadParameter("Write it as HEADING=FIELD.", param_hint="--map")
    client, status = Client(), Console(stderr=True)
    with status.status("Uploading"):
        job = client.upload(
            "/imports",
            file,
            mapping=json.dumps({heading: field or None for heading, _, field in pairs}),
            tags=",".join(tag or ()),
            country=country,
            sheet=sheet,
            encoding=encoding,
            unsubscribe=str(unsubscribe),
            start_workflows=str(start_workflows),
            preview=str(preview),
        )
    for heading, field in job["options"]["mapping"].items():
        print(f"{heading} -> {field or '(left out)'}")
    for warning in job["warnings"]:
        print(f"Warning: {warning}")
    if preview:
        client.call("POST", f"/imports/{job['id']}/cancel")
        print(job["preview"]["problem"] or f"{job['total']:,} rows. Nothing was imported.")
        raise typer.Exit(bool(job["preview"]["problem"]))

    job = _follow(client, job)
    for refused in client.items(f"/imports/{job['id']}/errors"):
        print(f"Row {refused['row']}: {refused['message']}")
    counts = ("created", "updated", "refused", "opted_out")
    print(", ".join(f"{job[name]:,} {name.replace('_', ' ')}" for name in counts))
    if job["error"]:
        print(f"It failed: {job['error']}")
    raise typer.Exit(bool(job["error"] or job["refused"]))


def _follow(client: Client, job: Any) -> Any:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True)) as progress:
        bar = progress.add_task("Importing", total=job["total"])
        while job["status"] == "running":
            time.sleep(_POLL_SECONDS)
            job = client.call("GET", f"/imports/{job['id']}")
            progress.update(bar, completed=job["created"] + job["updated"] + job["refused"])
    return job
