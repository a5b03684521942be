"""The commands that move definitions between files and a project."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rumbo.cli.client import Client, segment
from rumbo.cli.workflow import Paths, commands

if TYPE_CHECKING:
    from rumbo.scenarios.files import File

Draft = Annotated[bool, typer.Option("--draft", help="The draft, not the published version.")]


def _address(kind: str, key: str) -> str:
    return f"/{kind}s/{segment(key)}"


def _fetch(api: Client, kind: str, key: str) -> Any:
    """None if the project has no such thing."""
    from rumbo.errors import Refusal

    try:
        return api.call("GET", _address(kind, key))
    except Refusal as refusal:
        if refusal.status == 404:
            return None
        raise


def _document(api: Client, kind: str, found: Any, draft: bool) -> dict[str, Any]:
    if kind == "segment":
        return {"name": found["name"], "conditions": found["conditions"]}
    if kind == "template":
        return _comparable(kind, found["document"])
    if draft or not found["version"] or not found["has_unpublished_changes"]:
        return _comparable(kind, found["draft"])
    version = api.call("GET", f"{_address(kind, found['key'])}/versions/{found['version']}")
    return _comparable(kind, version["document"])


def _comparable(kind: str, document: dict[str, Any]) -> dict[str, Any]:
    """Without what says nothing, so that a file and its project's copy are equal."""
    if kind == "template":
        from rumbo.engine.emails import TemplateDocument

        fields = TemplateDocument.model_validate(document).model_dump(exclude_defaults=True)
        return {"name": fields["name"], **fields} if "name" in fields else fields
    return {name: value for name, value in document.items() if (name, value) != ("format", 1)}


def _definitions(paths: list[Path] | None) -> dict["File", dict[str, Any]]:
    """Reads them all before anything is sent. What is named comes before what names it."""
    from rumbo.errors import Invalid
    from rumbo.scenarios.files import find_files, naming

    documents, owners = {}, dict[tuple[str, str], Path]()
    for file in find_files(paths or [Path()]):
        if file.kind != "scenario":
            if (other := owners.setdefault((file.kind, file.key), file.path)) != file.path:
                raise Invalid(f"{other} and {file.path} are both the {file.kind} '{file.key}'.")
            with naming(file):
                documents[file] = _comparable(file.kind, file.document)
    if not documents:
        raise Invalid("There are no workflow, template or segment files there.")
    order = sorted(documents, key=lambda file: (file.kind, not documents[file].get("is_layout")))
    return {file: documents[file] for file in order}


@commands.command()
def pull(
    keys: Annotated[list[str] | None, typer.Argument(help="Only those with these keys.")] = None,
    folder: Annotated[Path, typer.Option("--to", help="The folder to write.")] = Path(),
    draft: Draft = False,
) -> None:
    """Write the project's workflows, templates and segments to YAML files."""
    from contextlib import suppress

    from rumbo.engine.yaml import write_yaml
    from rumbo.errors import Invalid, NotFound
    from rumbo.scenarios.files import SUFFIXES, File, validating
    from rumbo.scenarios.schemas import schema_of

    api, kinds = Client(), ("segment", "template", "workflow")
    listed = [(kind, item["key"]) for kind in kinds for item in api.items(f"/{kind}s")]
    for key in set(keys or ()) - {key for _, key in listed}:
        raise NotFound(f"There is no workflow, template or segment '{key}'.")
    for kind, key in listed:
        if keys and key not in keys:
            continue
        document = _document(api, kind, api.call("GET", _address(kind, key)), draft)
        paths = [folder / f"{kind}s" / f"{key}{suffix}" for suffix in SUFFIXES]
        path = next((path for path in paths if path.exists()), paths[0])
        # A file that says the same keeps its comments and its layout.
        with suppress(Invalid), validating():
            if _comparable(kind, File(path).document) == document:
                print(f"unchanged {path}")
                continue
        path.parent.mkdir(parents=True, exist_ok=True)
        hint = f"# yaml-language-server: $schema=../.schemas/{kind}.schema.json\n"
        text = (
            json.dumps(document, indent=2)
            if path.suffix == ".json"
            else hint + write_yaml(document)
        )
        path.write_text(text, encoding="utf-8")
        print(f"wrote     {path}")
    (schemas := folder / ".schemas").mkdir(parents=True, exist_ok=True)
    for name in ("segment", "template", "workflow", "scenario"):
        (schemas / f"{name}.schema.json").write_text(json.dumps(schema_of(name), indent=2))


@commands.command()
def diff(paths: Paths = None, draft: Draft = False) -> None:
    """Show what pushing would change. Exits with 1 if anything would."""
    from difflib import unified_diff

    from rumbo.engine.yaml import write_yaml

    api, changed = Client(), False
    for file, document in _definitions(paths).items():
        found = _fetch(api, file.kind, file.key)
        is_there = found and (file.kind != "workflow" or draft or found["version"])
        theirs = _document(api, file.kind, found, draft) if is_there else None
        if theirs != document:
            changed = True
            before = write_yaml(_in_order_of(theirs, document)).splitlines() if theirs else []
            names = f"{file.kind} {file.key} in the project", str(file.path)
            after = write_yaml(document).splitlines()
            print("\n".join(unified_diff(before, after, *names, lineterm="")))
    if not changed:
        print("The project is up to date.")
    raise typer.Exit(changed)


def _in_order_of(value: Any, model: Any) -> Any:
    """The order of a mapping's fields is no difference."""
    if isinstance(value, dict) and isinstance(model, dict):
        names = [name for name in {**model, **value} if name in value]
        return {name: _in_order_of(value[name], model.get(name)) for name in names}
    if isinstance(value, list) and isinstance(model, list) and len(value) == len(model):
        return list(map(_in_order_of, value, model))
    return value


@commands.command()
def push(
    paths: Paths = None,
    draft: Annotated[bool, typer.Option("--draft", help="Publish no workflow.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Overwrite unpublished edits.")] = False,
) -> None:
    """Save files in the project, and publish the workflows that have changed."""
    from rumbo.engine.project import ProjectSettings
    from rumbo.errors import Conflict, Invalid
    from rumbo.scenarios.files import naming
    from rumbo.scenarios.offline import find_problems

    api, definitions = Client(), _definitions(paths)
    existing = {file: _fetch(api, file.kind, file.key) for file in definitions}
    # Only the project knows its own limit on waits.
    lenient = ProjectSettings(max_delay_days=3_660)
    for file, found in existing.items():
        with naming(file):
            if errors := [p for p in find_problems(file, lenient) if p.severity == "error"]:
                raise Invalid.of(errors)
        if not force and (editor := _editor_of_lost_work(found, definitions[file])):
            raise Conflict(
                f"The workflow '{file.key}' has unpublished edits by {editor}, which this would"
                " overwrite. Fetch them with pull --draft, or push --force."
            )
    revisions = {}
    for file, document in definitions.items():
        found, is_workflow = existing[file], file.kind == "workflow"
        if found and _document(api, file.kind, found, draft=True) == document:
            print(f"unchanged {file.kind} {file.key}")
        else:
            seen = {"revision": found["revision"] if found else 0} if is_workflow else {}
            with naming(file):
                found = api.call("PUT", _address(file.kind, file.key), document, **seen)
            print(f"saved     {file.kind} {file.key}")
        if is_workflow and found["has_unpublished_changes"] and not draft:
            revisions[file] = found["revision"]
    raise typer.Exit(not _publish(api, revisions))


def _editor_of_lost_work(found: Any, document: dict[str, Any]) -> str | None:
    """What a key has saved came from a file or a program. A member's draft is the only copy."""
    if not found or not found.get("has_unpublished_changes"):
        return None
    is_lost = (
        found["saved_by"]["type"] != "key" and _comparable("workflow", found["draft"]) != document
    )
    return found["saved_by"]["name"] if is_lost else None


def _publish(api: Client, revisions: dict["File", int]) -> bool:
    """Whether all were published."""
    from rumbo.errors import Refusal

    refused = False
    for file, revision in revisions.items():
        try:
            answer = api.call(
                "POST", f"{_address('workflow', file.key)}/publish", revision=revision
            )
        except Refusal as refusal:
            refused = True
            for cause in [f"{f.path}: {f.message}" for f in refusal.faults] or [refusal.detail]:
                print(f"{file.path}: not published: {cause}")
            continue
        print(f"published workflow {file.key} as version {answer['version']}")
        for warning in answer["warnings"]:
            print(f"{file.path}: warning: {warning['path']}: {warning['message']}")
    return not refused
