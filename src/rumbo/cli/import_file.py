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
    written_as: Annotated[
        list[str] | None,
        typer.Option(
            "--format",
            help="HEADING=day_first, month_first, decimal_comma, decimal_point, boolean or text.",
        ),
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

    mapping, formats = _by_heading(column, "--map"), _by_heading(written_as, "--format")
    client, status = Client(), Console(stderr=True)
    with status.status("Uploading"):
        job = client.upload(
            "/imports",
            file,
            mapping=mapping,
            formats=formats,
            tags=",".join(tag or ()),
            country=country,
            sheet=sheet,
            encoding=encoding,
            unsubscribe=str(unsubscribe),
            start_workflows=str(start_workflows),
            preview=str(preview),
        )
    for heading, field in job["options"]["mapping"].items():
        read_as = job["options"]["formats"].get(heading)
        print(f"{heading} -> {field or '(left out)'}" + (f" ({read_as})" if read_as else ""))
    for warning in job["warnings"]:
        print(f"Warning: {warning}")
    if preview:
        client.call("POST", f"/imports/{job['id']}/cancel")
        for row in job["preview"]["rows"]:
            if row["problem"]:
                print(f"Row {row['row']}: {row['problem']}")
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


def _by_heading(given: list[str] | None, option: str) -> str:
    pairs = [one.rpartition("=") for one in given or ()]
    if not all(equals for _, equals, _ in pairs):
        raise typer.BadParameter("Write it as HEADING=VALUE.", param_hint=option)
    return json.dumps({heading: value or None for heading, _, value in pairs})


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
