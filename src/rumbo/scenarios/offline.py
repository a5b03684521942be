"""Checking definitions with no project: neighbouring files and stand-ins make the catalog."""

from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

import rumbo.actions
import rumbo.triggers  # noqa: F401
from rumbo.engine.checks import check_program
from rumbo.engine.document import Problem
from rumbo.engine.emails import EmailTemplate, TemplateDocument, compile_email
from rumbo.engine.filters import Filter
from rumbo.engine.messages import CAPTURE, Route
from rumbo.engine.model import Model, Name, Reference, find
from rumbo.engine.program import Program, compile_document
from rumbo.engine.project import Catalog, Project, ProjectSettings, World
from rumbo.errors import Invalid
from rumbo.scenarios.files import File, Kind, naming, validating
from rumbo.scenarios.model import ScenarioFile

CONNECTOR = Route(1, CAPTURE, "any")


class SegmentDocument(Model):
    name: Name
    conditions: Filter


def offline_world(
    file: File, program: Program, timezone: str, settings: ProjectSettings, now: datetime
) -> World:
    catalog: Catalog = defaultdict(dict, connector={CAPTURE: CONNECTOR})
    configs = [program.trigger, program.document, *(node.action for node in program.nodes)]
    for _, reference in find(configs, Reference):
        catalog[reference.kind][reference] = reference.stand_in()
    for key in program.references.get("segment", ()):
        catalog["segment"][key] = _from_file(file.neighbour("segment", key))
    for key in program.references.get("template", ()):
        if template := _from_file(file.neighbour("template", key)):
            catalog["template"][key] = template
    return World(Project(UUID(int=0), "Scenario", timezone, True, settings), now, catalog)


def _from_file(file: File | None) -> Any:
    if file is None:
        return None
    with naming(file):
        return _READERS[file.kind](file)


def _segment(file: File) -> Filter:
    return SegmentDocument.model_validate(file.document).conditions


def _template(file: File) -> EmailTemplate:
    document, layout = TemplateDocument.model_validate(file.document), None
    if document.layout and (frame := file.neighbour("template", document.layout)):
        with naming(frame):
            layout = (1, TemplateDocument.model_validate(frame.document))
    return compile_email(file.key, 1, document, layout)


_READERS: dict[Kind, Callable[[File], object]] = {
    "template": _template,
    "segment": _segment,
    "scenario": lambda file: ScenarioFile.model_validate(file.document),
}


def find_problems(file: File, settings: ProjectSettings) -> list[Problem]:
    """What publishing would find, but for whether the project has what the file names."""
    try:
        with validating():
            if file.kind != "workflow":
                _READERS[file.kind](file)
                return []
        program, problems = compile_document(file.document)
        if program:
            world = offline_world(file, program, "UTC", settings, datetime.now(UTC))
            problems += check_program(program, world)
    except Invalid as refusal:
        faults = [Problem(**dict(fault)) for fault in refusal.faults]
        return faults or [Problem(path="", message=refusal.detail)]
    return problems
