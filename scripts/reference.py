"""Writes docs/reference from the code. With `check`, fails if those files are out of date."""

import inspect
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from typer.main import get_command

from rumbo import cli
from rumbo.discovery import import_folder
from rumbo.engine.action import ACTIONS
from rumbo.engine.project import ProjectSettings
from rumbo.engine.trigger import TRIGGERS
from rumbo.features import load_features
from rumbo.providers.base import PROVIDERS
from rumbo.settings import Settings

Schema = dict[str, Any]


def kind_of(field: Schema, definitions: Schema) -> str:
    if "x-widget" in field:
        return str(field["x-widget"])
    if "$ref" in field:
        return kind_of(definitions[field["$ref"].rpartition("/")[2]], definitions)
    if options := field.get("anyOf") or field.get("oneOf"):
        return " or ".join(
            kind_of(one, definitions) for one in options if one.get("type") != "null"
        )
    if "enum" in field or "const" in field:
        return ", ".join(f"`{value}`" for value in field.get("enum") or [field["const"]])
    if "properties" in field:
        return f"`{{{', '.join(field['properties'])}}}`"
    if field.get("type") == "array":
        return f"list of {kind_of(field.get('items', {}), definitions)}"
    return "secret" if field.get("writeOnly") else str(field.get("type", "any"))


def fields_of(model: type[BaseModel], prefix: str = "") -> Iterator[str]:
    schema = model.model_json_schema()
    required = schema.get("required", [])
    yield "\n| Field | Type | Default | |\n|---|---|---|---|"
    for name, field in sorted(schema["properties"].items(), key=lambda f: f[0] not in required):
        default = "" if field.get("default") in (None, "") else f"`{json.dumps(field['default'])}`"
        cells = (
            f"`{prefix}{name.upper() if prefix else name}`",
            kind_of(field, schema.get("$defs", {})),
            "required" if name in required else default,
            " ".join(field.get("description", "").split()).replace("|", "\\|"),
        )
        yield f"| {' | '.join(cells)} |"


def section(name: str, model: type[BaseModel], *facts: str) -> Iterator[str]:
    yield f"\n## `{name}`\n\n{' '.join([*inspect.cleandoc(model.__doc__ or '').split(), *facts])}"
    yield from fields_of(model)


def actions() -> Iterator[str]:
    for name, action in sorted(ACTIONS.items()):
        facts = ["It must be the last of its step."] if action.is_terminal else []
        if action.output_schema:
            facts.append(f"It writes {', '.join(f'`{path}`' for path in action.output_schema)}.")
        yield from section(name, action, *facts)


def triggers() -> Iterator[str]:
    for name, trigger in sorted(TRIGGERS.items()):
        yield from section(name, trigger)


def connectors() -> Iterator[str]:
    for name, provider in sorted(PROVIDERS.items()):
        if name != "capture":
            yield from section(name, provider, f"Channel: `{provider.channel}`.")


def settings() -> Iterator[str]:
    yield "\n## The operator's environment"
    yield from fields_of(Settings, "RUMBO_")
    yield "\n## A project's settings\n\nSet them in the console, or with `PUT /api/project`."
    yield from fields_of(ProjectSettings)


def commands() -> Iterator[str]:
    def rows(command: Any, words: str) -> Iterator[str]:
        for name, child in sorted(getattr(command, "commands", {}).items()):
            yield from rows(child, f"{words} {name}")
        if not hasattr(command, "commands"):
            usage = [
                f"[{one.opts[0]}]" if one.param_type_name == "option" else one.name.upper()
                for one in command.params
            ]
            summary = " ".join(command.help.split("\n\n")[0].split())
            yield f"| `{' '.join([words, *usage])}` | {summary} |"

    import_folder(cli.__name__)
    yield "\nEach takes `--help`.\n\n| Command | Does |\n|---|---|"
    yield from rows(get_command(cli.app), "rumbo")


if __name__ == "__main__":
    load_features()
    stale = []
    for page in (actions, triggers, connectors, settings, commands):
        head = f"<!-- Written by scripts/reference.py. -->\n\n# {page.__name__.title()}"
        text, file = "\n".join([head, *page(), ""]), Path(f"docs/reference/{page.__name__}.md")
        if sys.argv[1:] != ["check"]:
            file.write_text(text)
        elif file.read_text() != text:
            stale.append(f"{file} is out of date. Run: python scripts/reference.py")
    sys.exit("\n".join(stale) or 0)
