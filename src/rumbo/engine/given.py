"""What a simulation is told that the world does, in place of the real thing."""

from typing import Annotated, Any, Literal

from pydantic import Field

from rumbo.engine.model import Json, Model, Name, widget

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


NOTHING = Given()
