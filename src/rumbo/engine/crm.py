"""What actions ask of the CRM and of the bell."""

from dataclasses import dataclass
from typing import Literal

from rumbo.engine.model import Json
from rumbo.engine.project import SYSTEM

Level = Literal["group", "lead", "contact"]
NOBODY_ACTIVE = "Every seller whom this step could assign has been deactivated."


def acting(trigger: Json) -> Json:
    """Whom a run acts as: whoever started it by hand, or else the system."""
    actor: Json = trigger["actor"] if trigger["type"] == "manual" else SYSTEM.as_json()
    return actor


@dataclass(frozen=True, slots=True)
class AssignSeller:
    level: Level
    member_ids: list[int]
    """The active ones among whom to take turns."""
    rotation: str
    """Assignments with the same rotation take turns with one another."""
    reassign: bool
    actor: Json
    awaited: int


@dataclass(frozen=True, slots=True)
class Notify:
    member_ids: list[int]
    event_type: str
    title: str
    message: str
    awaited: int
