"""The workflow document, as people write it."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from rumbo.engine.action import OnError
from rumbo.engine.model import Json, Model, Name
from rumbo.engine.paths import Path
from rumbo.errors import Fault

MAX_STEPS = 1_000
MAX_ACTIONS = 2_000

Rule = Literal["once", "not_while_inside", "restart", "always"]


class Problem(Fault):
    """An error stops publishing; a warning does not."""

    severity: Literal["error", "warning"] = "error"
    step: str | None = None
    action: int | None = None
    """The action's position in its step, from 0."""
    field: str | None = None


class ActionEntry(Model):
    action_type: str
    config: Json = Field(default_factory=dict)
    on_error: OnError | None = None
    position: int | None = None
    """Allowed, and not read: the order of the list counts."""


class Step(Model):
    id: Annotated[str, Field(pattern=r"^[\w-]+$", max_length=100)]
    name: Name | None = None
    actions: list[ActionEntry] = Field(default_factory=list, max_length=MAX_ACTIONS)


class TriggerEntry(Model):
    model_config = ConfigDict(extra="allow")

    type: str


class Reentry(Model):
    rule: Rule | None = None
    """By default `not_while_inside`, or `always` in a workflow that never waits."""
    key: Path | None = None
    """Count entries apart for each value of this path, such as an order id."""
    cooldown_hours: float | None = Field(None, ge=0, le=876_000)
    """Refuse an entry for this long after the previous run began or ended."""


class Document(Model):
    format: Literal[1] = 1
    name: Name
    description: str | None = Field(None, max_length=2_000)
    trigger: TriggerEntry = Field(default_factory=lambda: TriggerEntry(type="manual"))
    reentry: Reentry = Field(default_factory=Reentry)
    max_visits: int = Field(100, ge=1, le=10_000)
    """A run that enters one step more often than this stops with an error."""
    steps: list[Step] = Field(min_length=1, max_length=MAX_STEPS)
