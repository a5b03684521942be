"""JSON Schemas of the files, so that editors complete and check them as they are typed."""

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from rumbo.engine.action import ACTIONS
from rumbo.engine.document import Document
from rumbo.engine.emails import TemplateDocument
from rumbo.engine.model import Json
from rumbo.engine.trigger import TRIGGERS
from rumbo.scenarios.files import Kind
from rumbo.scenarios.model import ScenarioFile
from rumbo.scenarios.offline import SegmentDocument

_MODELS: dict[Kind, type[BaseModel]] = {
    "segment": SegmentDocument,
    "template": TemplateDocument,
    "scenario": ScenarioFile,
}


def schema_of(kind: Kind) -> Json:
    schema = _MODELS[kind].model_json_schema() if kind in _MODELS else _workflow_schema()
    return {"$schema": GenerateJsonSchema.schema_dialect, **schema}


def _workflow_schema() -> Json:
    """The document's own model leaves each config open, as it is read by the action's."""
    models: list[type[BaseModel]] = [Document, *ACTIONS.values(), *TRIGGERS.values()]
    links, schema = models_json_schema([(model, "validation") for model in models])
    definitions = schema["$defs"]

    entry = definitions["ActionEntry"]
    entry["properties"]["action_type"]["enum"] = sorted(ACTIONS)
    entry["allOf"] = [
        _when("action_type", name, {"properties": {"config": links[action, "validation"]}})
        for name, action in ACTIONS.items()
    ]
    entry = definitions["TriggerEntry"]
    entry["properties"]["type"]["enum"] = sorted(TRIGGERS)
    entry["allOf"] = []
    for name, trigger in TRIGGERS.items():
        link = links[trigger, "validation"]
        definitions[link["$ref"].rpartition("/")[2]]["properties"]["type"] = {"const": name}
        entry["allOf"].append(_when("type", name, link))
    return {**definitions.pop("Document"), "$defs": definitions}


def _when(field: str, value: str, then: Json) -> Json:
    return {"if": {"properties": {field: {"const": value}}, "required": [field]}, "then": then}
