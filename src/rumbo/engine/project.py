"""What the engine knows of the world outside a run."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import Field

from rumbo.engine.model import Json, Model


class ProjectSettings(Model):
    max_delay_days: int = Field(30, ge=1, le=3660)
    """The longest delay or timeout that a workflow may publish."""


@dataclass(frozen=True, slots=True)
class Project:
    id: UUID
    name: str
    timezone: str | None
    is_test: bool
    settings: ProjectSettings


@dataclass(frozen=True, slots=True)
class Actor:
    """Who caused something."""

    type: Literal["key", "member", "system"]
    id: str | None
    name: str

    def as_json(self) -> Json:
        return {"type": self.type, "id": self.id, "name": self.name}


SYSTEM = Actor("system", None, "system")

# The things that workflows name, by kind and then by key: catalog["connector"]["crm"].
Catalog = dict[str, dict[str, Any]]


@dataclass(frozen=True, slots=True)
class World:
    project: Project
    now: datetime
    catalog: Catalog = field(default_factory=dict)
