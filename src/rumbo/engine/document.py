"""The workflow document, as people write it."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from rumbo.engine.action import OnError
from rumbo.engine.calendar import Period
from rumbo.engine.filters import Filter
from rumbo.engine.model import Json, Model, Name, widget
from rumbo.engine.paths import Path
from rumbo.errors import Fault

MAX_STEPS = 1_000
MAX_ACTIONS = 2_000
MAX_PROBLEMS = 100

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
    """By default `not_while_inside`, or `always` in a workflow with a digest or no wait."""
    key: Path | None = None
    """Count entries apart for each value of this path, such as an order id."""
    cooldown_hours: float | None = Field(None, ge=0, le=876_000)
    """Refuse an entry for this long after the previous run began or ended."""


EventName = Annotated[Name, widget("event")]


class Exit(Model):
    """When a run ends early, as cancelled."""

    conditions: Filter = Field(default_factory=lambda: Filter([]))
    """As soon as all of these hold."""
    events: list[EventName] = Field(default_factory=list, max_length=100)
    """As soon as one of these happens."""


class Goal(Model):
    """What counts as a conversion."""

    event: EventName
    conditions: Filter = Field(default_factory=lambda: Filter([]))
    """They can read the event, as in `event.data.total`."""
    within: Period = Field(default_factory=lambda: Period(duration=30, unit="days"))
    """Counted from when the person entered, whether or not the run has ended."""
    exit: bool = False
    """Whether the event also ends the run, as completed."""

    def is_open(self, entered_at: datetime, now: datetime) -> bool:
        return now - entered_at <= self.within.length

    def is_met(self, event: Json, context: Json, now: datetime) -> bool:
        if event["name"] != self.event:
            return False
        return self.conditions.holds({**context, "event": event}, now, [])


class Document(Model):
    format: Literal[1] = 1
    name: Name
    description: str | None = Field(None, max_length=2_000)
    trigger: TriggerEntry = Field(default_factory=lambda: TriggerEntry(type="manual"))
    reentry: Reentry = Field(default_factory=Reentry)
    exit: Exit | None = None
    goal: Goal | None = None
    max_visits: int = Field(100, ge=1, le=10_000)
    """A run that enters one step more often than this stops with an error."""
    steps: list[Step] = Field(min_length=1, max_length=MAX_STEPS)
