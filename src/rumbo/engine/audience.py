"""Whom an execution is for."""

from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from rumbo.engine.model import Model, Name
from rumbo.engine.segments import SegmentKey


class Audience(Model):
    """Exactly one of the fields."""

    model_config = ConfigDict(json_schema_extra={"x-widget": "audience"})

    subscribers: list[Name] | None = Field(None, min_length=1, max_length=100_000)
    """External ids."""
    tag: Name | None = None
    segment: SegmentKey | None = None
    all: Literal[True] | None = None

    @model_validator(mode="after")
    def _just_one(self) -> Self:
        if sum(value is not None for value in self.__dict__.values()) != 1:
            raise ValueError(f"Give exactly one of {', '.join(type(self).model_fields)}.")
        return self
