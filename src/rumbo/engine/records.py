"""Records of an app's own objects, as runs see them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from rumbo.engine.calendar import rfc3339
from rumbo.engine.model import Json, Reference
from rumbo.engine.paths import Parts, read
from rumbo.engine.project import World

SUBSCRIBER = "subscriber"
"""The built-in object whose records are the subscribers."""
# Rules that trigger each other stop after this many in a row.
MAX_DEPTH = 10
NO_CONDITION = "An external object takes no condition: Rumbo has only the keys of its records."

RecordEvent = Literal["insert", "update", "delete"]


class ObjectName(Reference):
    """Any name will do: an object exists from its first record on."""

    kind = "object"
    widget = "object"
    max_length = 100

    def __init__(self, name: str) -> None:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]*", name):
            raise ValueError("An object's name has only letters, digits and _ . -")

    def is_external(self, world: World) -> bool:
        known = world.catalog.get(self.kind, {}).get(self)
        return bool(known and known["external"])


@dataclass(frozen=True, slots=True)
class RecordSaved:
    """An effect. The fields merge into those that are stored."""

    object: str
    id: str
    fields: Json


@dataclass(frozen=True, slots=True)
class RecordChange:
    object: str
    id: str
    event: str
    fields: Json
    """As saved or, on a delete, as they last were."""
    previous: Json | None = None
    depth: int = 0
    """How many workflows in a row have led to it."""
    at: datetime | None = None
    """Later than that of the record's change before, so that receivers can order them."""

    def touches(self, paths: Iterable[Parts]) -> bool:
        """Whether it changes the value at one of these paths of the record."""
        return any(read(self.fields, path) != read(self.previous, path) for path in paths)

    def context(self, trigger: Json) -> Json:
        about = {
            "event": self.event,
            "object": self.object,
            "record_id": self.id,
            "saved_at": self.at and rfc3339(self.at),
            "depth": self.depth,
            "has_id_field": "id" in self.fields,
        }
        context = {"trigger": trigger | about, "record": {"id": self.id, **self.fields}}
        if self.previous is not None:
            context["previous"] = {"id": self.id, **self.previous}
        return context


def record_of(context: Json) -> tuple[str, str] | None:
    """The object and id of what a run is about: its record, or else its subscriber."""
    trigger = context["trigger"]
    if "record_id" in trigger:
        return trigger["object"], trigger["record_id"]
    subscriber = context.get("subscriber")
    return (SUBSCRIBER, subscriber["external_id"]) if subscriber else None


def record_paths(paths: Iterable[Parts], namespace: str = "record") -> list[Parts]:
    """Those that read a field of the record, other than its id."""
    fields = (path for path in paths if path[0] == namespace and path[1:] not in ((), ("id",)))
    return sorted(fields, key=str)


def fields_of(context: Json) -> Json:
    """The run's record as its app wrote it, without the `id` that Rumbo adds."""
    fields: Json = dict(context["record"])
    if not context["trigger"].get("has_id_field"):
        fields.pop("id", None)
    return fields


def depth_after(context: Json | None) -> int:
    """The depth of whatever a run with this context causes."""
    return int((context or {}).get("trigger", {}).get("depth", 0)) + 1
