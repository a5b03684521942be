import json
import time
from pathlib import Path
from typing import Annotated, Any

import typer

from rumbo.cli.client import Client, segment
from rumbo.cli.workflow import commands


@commands.command()
def rehearse(
    key: str,
    tag: Annotated[str | None, typer.Option(help="Only those with this tag.")] = None,
    in_segment: Annotated[str | None, typer.Option("--segment", help="Only this segment.")] = None,
    subscriber: Annotated[list[str] | None, typer.Option(help="Only these people.")] = None,
    version: Annotated[int | None, typer.Option(show_default="the draft")] = None,
    plan: Annotated[Path | None, typer.Option(help="YAML with assumptions and data.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Run a workflow of the project over everyone on a virtual clock, sending nothing."""
    from rich.console import Console
    from rich.progress import Progress

    from rumbo.errors import Refusal
    from rumbo.scenarios.files import File, naming

    body: dict[str, Any] = {"audience": {"all": True}}
    if plan:
        with naming(file := File(plan)):
            body |= file.document
    given = {"tag": tag, "segment": in_segment, "subscribers": subscriber}
    if audience := {name: value for name, value in given.items() if value}:
        body["audience"] = audience
    if version is not None:
        body["version"] = version

    api, errors = Client(), Console(stderr=True)
    found = api.call("POST", f"/workflows/{segment(key)}/rehearsals", body)
    with Progress(console=errors, transient=True, disable=not errors.is_terminal) as progress:
        bar = progress.add_task("Rehearsing", total=1)
        while found["status"] == "running":
            time.sleep(0.2)
            found = api.call("GET", f"/rehearsals/{found['id']}")
            progress.update(bar, completed=found["progress"])
    if found["status"] == "failed":
        raise Refusal(found["error"])
    print(json.dumps(found) if as_json else _summary(found))


def _summary(found: dict[str, Any]) -> str:
    sections = {
        "Turned away": list(found["refused"].items()),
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
