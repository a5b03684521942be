"""A folder of definitions: `workflows/KEY.yaml`, `templates/KEY.yaml` and `segments/KEY.yaml`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from rumbo.engine.model import Json, Key
from rumbo.engine.yaml import read_yaml
from rumbo.errors import Invalid, Refusal, faults_of

Kind = Literal["segment", "template", "workflow", "scenario"]
SUFFIXES = (".yaml", ".yml", ".json")

_FOLDERS: dict[str, Kind] = {"segments": "segment", "templates": "template"}


@dataclass(frozen=True)
class File:
    path: Path

    @property
    def kind(self) -> Kind:
        """`KEY.test.yaml` holds scenarios. Else its folder tells; by default, a workflow."""
        if self.path.stem.endswith(".test"):
            return "scenario"
        return _FOLDERS.get(self.path.absolute().parent.name, "workflow")

    @property
    def key(self) -> str:
        try:
            return TypeAdapter(Key).validate_python(self.path.stem.removesuffix(".test"))
        except ValidationError:
            rule = "letters a to z, digits, '-', '_' and '.'"
            raise Invalid(f"{self.path}: Its name is its key, so it may have {rule}.") from None

    @cached_property
    def document(self) -> Json:
        try:
            document = read_yaml(self.path.read_bytes(), is_json=self.path.suffix == ".json")
        except OSError as error:
            raise Invalid(f"{error.strerror}.") from None
        if not isinstance(document, dict):
            raise Invalid(f"A {self.kind} is a mapping of fields, and this file has none.")
        return document

    def neighbour(self, kind: Kind, key: str) -> "File | None":
        """The file of that kind and key which belongs with this one."""
        here = self.path.absolute().parent
        folders = [here] if kind == "workflow" else [here / f"{kind}s", here.parent / f"{kind}s"]
        paths = (folder / f"{key}{suffix}" for folder in folders for suffix in SUFFIXES)
        return next((File(path) for path in paths if path.is_file()), None)


def find_files(paths: Iterable[Path]) -> list[File]:
    """A folder stands for its own files and those in its workflows, templates and segments."""
    found = []
    for path in paths:
        if not path.exists():
            raise Invalid(f"There is no file or folder {path}.")
        if path.is_dir():
            inner = [path / name for name in ("segments", "templates", "workflows")]
            # Beside a workflows folder, loose files are some other tool's.
            folders = inner if inner[-1].is_dir() else [*inner, path]
            found += [
                file for folder in folders for file in sorted(folder.glob("*")) if _fits(file)
            ]
        else:
            found.append(path)
    return [File(path) for path in dict.fromkeys(found)]


def _fits(path: Path) -> bool:
    is_ours = not path.name.startswith(".") and not path.name.endswith(".schema.json")
    return is_ours and path.suffix.lower() in SUFFIXES and path.is_file()


@contextmanager
def validating() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise Invalid.of(faults_of(error.errors())) from None


@contextmanager
def naming(file: File) -> Iterator[None]:
    """Says which file a refusal is about."""
    try:
        with validating():
            yield
    except Refusal as refusal:
        raise Invalid(f"{file.path}: {refusal.detail}") from None


def find_scenarios(paths: list[Path]) -> list[File]:
    """A workflow's file that is named stands for the scenarios beside it."""
    found = []
    for file in find_files(paths):
        if file.kind == "scenario":
            found.append(file)
        elif file.path in paths:
            found.append(file.neighbour("workflow", f"{file.path.stem}.test") or file)
    if not found:
        raise Invalid("There are no scenario files there. They are named KEY.test.yaml.")
    return list(dict.fromkeys(found))
