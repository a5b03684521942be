"""A scenario file: a person, what happens to them, and what they should be sent."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from rumbo.audience.profiles import Profile
from rumbo.engine.calendar import Instant, Period
from rumbo.engine.given import Decision, GivenEvent
from rumbo.engine.model import Json, Model, Name, Zone
from rumbo.engine.project import PersonalChannel, ProjectSettings
from rumbo.engine.run import Status


def _short_for(field: str, model: type[Model]) -> BeforeValidator:
    def spell_out(value: Any) -> Any:
        return value if isinstance(value, dict | None) else {field: value}

    return BeforeValidator(spell_out, json_schema_input_type=model | str)


def _period(value: Any) -> Any:
    if isinstance(value, dict | None):
        return value
    if found := re.fullmatch(r"([0-9.]+)\s*(second|minute|hour|day|week)s?", str(value).lower()):
        return {"duration": float(found[1]), "unit": f"{found[2]}s"}
    raise ValueError("Write a number and a unit, such as 3 days or 90 minutes.")


class Person(Profile):
    external_id: Name = "subscriber-1"
    devices: list[str] = Field(default_factory=lambda: ["device-1"])
    """Push tokens."""
    segments: list[str] = Field(default_factory=list)
    """Those that have no file beside the workflow. The rest follow their conditions."""
    events: dict[str, Instant] = Field(default_factory=dict)
    """When each last happened, before the scenario."""
    opted_out: list[PersonalChannel] = Field(default_factory=list)


class _Compared(Model):
    @field_validator("*")
    @classmethod
    def _is_given(cls, value: Any) -> Any:
        if value is None:
            raise ValueError("This is empty, so nothing would be compared. For none, write [].")
        return value


class ExpectedMessage(_Compared):
    """Only what is given is compared."""

    channel: str | None = None
    to: str | None = None
    at: Instant | None = None
    """Without an offset, it is in the person's zone."""
    subject: str | None = None
    title: str | None = None
    body: str | None = None
    buttons: list[str] | None = None
    """Their titles."""
    contains: str | None = None
    """Text that some part of the message has."""
    status: Literal["sent", "skipped", "dead"] = "sent"
    reason: str | None = None
    """A part of why it was skipped, or failed."""


class Expectation(_Compared):
    """Only what is given is compared. The run is the latest one."""

    messages: list[ExpectedMessage] | None = None
    """All since the previous `expect` that listed any, in order."""
    status: Status | None = None
    step: str | None = None
    runs: int | None = None
    """How many have started."""
    converted: bool | None = None
    tags: list[str] | None = None
    attributes: Json | None = None


class Beat(Model):
    """One thing that happens."""

    start: Json | None = None
    """Fires the trigger, with this context: `trigger`, `record`, `previous` or `item`."""
    wait: Annotated[
        Period | None, BeforeValidator(_period, json_schema_input_type=Period | str)
    ] = None
    event: Annotated[GivenEvent | None, _short_for("name", GivenEvent)] = None
    reply: str | None = None
    """What the person writes, or the title of a button."""
    decision: Annotated[Decision | None, _short_for("outcome", Decision)] = None
    update: Profile | None = None
    """Changes the subscriber."""
    expect: Expectation | None = None

    @model_validator(mode="after")
    def _just_one(self) -> Self:
        if sum(value is not None for value in self.__dict__.values()) != 1:
            names = ", ".join(type(self).model_fields)
            raise ValueError(f"Give exactly one of {names}. Each begins with its own dash.")
        return self


class Scenario(Model):
    name: Name
    now: Instant | None = None
    """When it begins. By default, Monday 4 January 2027 at 10:00."""
    subscriber: Person = Field(default_factory=Person)
    branches: dict[str, str] = Field(default_factory=dict)
    """For the step of a split, the step that this person goes to."""
    responses: dict[str, Any] = Field(default_factory=dict)
    """By step, what its outside read returns."""
    story: list[Beat] = Field(min_length=1)

    @model_validator(mode="after")
    def _checks_something(self) -> Self:
        if not any(beat.expect and beat.expect.model_fields_set for beat in self.story):
            raise ValueError("The story has no expect, so it could not fail.")
        return self


class ScenarioFile(Model):
    workflow: str | None = None
    """Its file. By default, `KEY.yaml` beside `KEY.test.yaml`."""
    timezone: Zone = "UTC"
    """The project's."""
    settings: ProjectSettings = Field(default_factory=ProjectSettings)
    scenarios: list[Scenario] = Field(min_length=1)
