"""What a simulation is told that the world does, in place of the real thing."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from rumbo.engine.model import Json, Model, Name, widget
from rumbo.engine.run import Signal

Assumable = Literal["reply", "event", "decision", "response"]


class GivenEvent(Model):
    name: Annotated[Name, widget("event")]
    data: Json = Field(default_factory=dict)


class Decision(Model):
    outcome: Name
    comment: str | None = None


class Given(Model):
    reply: str | None = None
    """What the person writes, or the id or title of the button that they tap."""
    event: GivenEvent | None = None
    decision: Decision | None = None
    response: Any = None
    """What an outside read returns."""


@dataclass(frozen=True, slots=True)
class Later:
    """A signal that comes at this time, unless something ends the wait first."""

    at: datetime
    signal: Signal


NOTHING = Given()
