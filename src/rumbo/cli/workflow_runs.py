"""The commands about a workflow's runs: those that would be, and those that are."""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from rumbo.cli.client import Client, segment
from rumbo.cli.workflow import commands

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@commands.command()
def rehearse(
    key: str,
    tag: Annotated[str | None, typer.Option(help="Only those with this tag.")] = None,
    in_segment: Annotated[str | None, typer.Option("--segment", help="Only this segment.")] = None,
    subscriber: Annotated[list[str] | None, typer.Option(help="Only these people.")] = None,
    version: Annotated[int | None, typer.Option(show_default="the draft")] = None,
    plan: Annotated[Path | None, typer.Option(help="YAML with assumptions and data.")] = None,
    as_new: Annotated[bool, typer.Option("--as-new", help="Ignore the re-entry rule.")] = False,
    as_json: AsJson = False,
) -> None:
    """Run a workflow of the project over everyone on a virtual clock, sending nothing."""
    from rumbo.scenarios.files import File, naming

    body: dict[str, Any] = {"audience": {"all": True}, "as_new": as_new}
    if plan:
        with naming(file := File(plan)):
            body |= file.document
    given = {"tag": tag, "segment": in_segment, "subscribers": subscriber}
    if audience := {name: value for name, value in given.items() if value is not None}:
        body["audience"] = audience
    if version is not None:
        body["version"] = version
    found = _do_job(key, "rehearsals", body)
    print(json.dumps(found) if as_json else _summary(found))


def _summary(found: dict[str, Any]) -> str:
    sections = {
        "Turned away, by the trigger's conditions or the re-entry rule": list(
            found["refused"].items()
        ),
        "Reach each step": list(found["steps"].items()),
        "In the end": [(status, count) for status, count in found["runs"].items() if count],
        "Messages": [(f"{m['day']} {m['channel']}", m["count"]) for m in found["messages"]],
        "Skipped or failed": [
            (f"{s['step']}: {s['reason']} ({', '.join(s['examples'])})", s["count"])
            for s in found["setbacks"]
        ],
    }
    lines = [f"{found['people']:,} people. Nothing was sent or changed."]
    for title, rows in sections.items():
        if rows:
            lines += ["", title, *(f"{count:>11,}  {name}" for name, count in rows)]
    return "\n".join(lines)


@commands.command()
def move(
    key: str,
    step: Annotated[
        list[str] | None, typer.Option("--map", help="OLD=NEW, for a step whose id is gone.")
    ] = None,
    preview: Annotated[bool, typer.Option("--preview", help="Only count.")] = False,
) -> None:
    """Move live runs to the latest version. Nobody gets a message twice."""
    pairs = [one.partition("=") for one in step or ()]
    if not all(equals for _, equals, _ in pairs):
        raise typer.BadParameter("Write it as OLD=NEW.", param_hint="--map")
    found = _do_job(
        key, "moves", {"steps": {old: new for old, _, new in pairs}, "preview": preview}
    )
    print(
        f"To version {found['to_version']}: {found['move']:,} move, of whom {found['wake']:,}"
        f" go on at once; {found['stay']:,} stay.{' Nothing was changed.' * preview}"
    )
    for name, counts in found["steps"].items():
        for reason, count in counts["reasons"].items():
            print(f"{count:>11,}  {name}: {reason}")


def _do_job(key: str, jobs: str, body: dict[str, Any]) -> Any:
    """Starts it, and waits for its end."""
    from rich.console import Console
    from rich.progress import Progress

    from rumbo.errors import Refusal

    api, errors = Client(), Console(stderr=True)
    job = api.call("POST", f"/workflows/{segment(key)}/{jobs}", body)
    with Progress(console=errors, transient=True, disable=not errors.is_terminal) as progress:
        bar = progress.add_task("Working", total=1 if "progress" in job else None)
        while job["status"] == "running":
            time.sleep(0.2)
            job = api.call("GET", f"/{jobs}/{job['id']}")
            progress.update(bar, completed=job.get("progress"))
    if job["status"] == "failed":
        raise Refusal(job["error"])
    return job


@commands.command()
def why(key: str, subscriber: str, as_json: AsJson = False) -> None:
    """Say why one person did not enter, which way they went, and what happens next."""
    found = Client().call("GET", f"/workflows/{segment(key)}/why", subscriber=subscriber)
    print(json.dumps(found) if as_json else "\n".join(_explanation(found)))


def _explanation(found: dict[str, Any]) -> Iterator[str]:
    yield from _said(found["summary"], "")
    for run in found["runs"]:
        yield f"\nRun {run['run_id']}, {run['status']}"
        for line in run["lines"]:
            yield from _said(line, f"  [{line['step']}] ")


def _said(line: dict[str, Any], lead: str) -> Iterator[str]:
    yield lead + line["text"]
    yield from (f"{' ' * len(lead)}- {finding['text']}" for finding in line["findings"])
