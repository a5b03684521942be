"""What a trigger is. Each file in `rumbo.triggers` defines one, and defining it registers it."""

from collections.abc import Iterable
from datetime import datetime
from typing import ClassVar

from pydantic import BaseModel, Field

from rumbo.engine.action import Issue
from rumbo.engine.filters import Filter
from rumbo.engine.model import Json, Model
from rumbo.engine.project import World

TRIGGERS: dict[str, type["Trigger"]] = {}

# Any workflow can also be started by hand, so every run has these.
ALWAYS_PROVIDED = ("trigger.type", "trigger.entity_id", "trigger.actor", "trigger.data")


class TriggerPreset(BaseModel):
    """A trigger with its config filled in, and the workflow's `reentry` that goes with it."""

    id: str
    label: str
    config: Json
    reentry: Json


class Trigger(Model):
    trigger_type: ClassVar[str] = ""
    label: ClassVar[str]
    presets: ClassVar[list[TriggerPreset]] = []
    may_provide: ClassVar[dict[str, str]] = {}
    """Namespaces that only some of its runs have, and which runs those are."""

    conditions: Filter = Field(default_factory=lambda: Filter([]))
    """Only those for whom all of these hold will enter."""

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: object) -> None:
        if cls.trigger_type:
            TRIGGERS[cls.trigger_type] = cls

    def provides(self) -> Iterable[str]:
        """The paths that a run has from its start, beyond `ALWAYS_PROVIDED`."""
        return ("subscriber",)

    def listens_to(self) -> str | None:
        """The name by which arrivals find this workflow, or None if none start it."""
        return None

    def next_start(self, world: World, after: datetime) -> datetime | None:
        """When the clock will next start the workflow."""
        return None

    def check(self, world: World) -> Iterable[Issue]:
        return ()
