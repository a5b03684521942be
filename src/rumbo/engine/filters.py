"""The one filter language, for triggers, conditions, segments and record rules."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    ConfigDict,
    Discriminator,
    Field,
    RootModel,
    Tag,
    ValidationError,
    field_validator,
    model_validator,
)

from rumbo.engine.calendar import Period
from rumbo.engine.model import Json, Model
from rumbo.engine.operators import OPERATORS
from rumbo.engine.paths import Path, read
from rumbo.engine.scalars import as_instant, as_number
from rumbo.errors import did_you_mean

# Whether each predicate held and the value it saw, in the order they were tried.
Evidence = list[tuple[bool, Any]]
Check = Callable[[Json, datetime, Evidence], bool]

MAX_CONDITIONS = 100
_EVIDENCE_LENGTH = 100
_EVIDENCE_ITEMS = 10
_SCALARS = (str, int, float, bool)


class Predicate(Model):
    field: Path
    operator: str = Field(json_schema_extra={"enum": list(OPERATORS)})
    value: Any = None
    value_from: Path | None = None
    """Compare with this path of the context instead of with `value`."""

    @field_validator("operator")
    @classmethod
    def _known(cls, name: str) -> str:
        if name not in OPERATORS:
            raise ValueError(f"There is no operator '{name}'.{did_you_mean(name, OPERATORS)}")
        return name

    @model_validator(mode="after")
    def _operand_fits(self) -> Self:
        operand = OPERATORS[self.operator].operand
        if self.operator == "changed" and self.field.parts[0] != "record":
            raise ValueError("'changed' applies to a field of the record, such as record.status.")
        if self.value_from is None:
            if wanted := _misfit(operand, self.value):
                raise ValueError(f"The value of '{self.operator}' must be {wanted}.")
        elif self.value is not None:
            raise ValueError("Give value or value_from, not both.")
        elif operand in ("none", "period"):
            raise ValueError(f"'{self.operator}' takes no value_from.")
        return self

    @cached_property
    def literal(self) -> Any:
        """`value` as its operator takes it."""
        is_period = OPERATORS[self.operator].operand == "period"
        return Period(**self.value).length if is_period else self.value

    def compile(self) -> Check:
        test, parts, literal = OPERATORS[self.operator].test, self.field.parts, self.literal
        other = self.value_from.parts if self.value_from else None
        if self.operator == "changed":
            other = ("previous", *parts[1:])

        def check(context: Json, now: datetime, evidence: Evidence) -> bool:
            actual = read(context, parts)
            held = test(actual, read(context, other) if other else literal, now)
            evidence.append((held, _abridged(actual)))
            return held

        return check


def _abridged(value: Any) -> Any:
    kind = type(value)
    if kind is str:
        return value[:_EVIDENCE_LENGTH]
    if kind is list:
        if len(value) > _EVIDENCE_ITEMS:
            value = [*value[:_EVIDENCE_ITEMS], "…"]
        return [item[:_EVIDENCE_LENGTH] if type(item) is str else "…" for item in value]
    return "…" if kind is dict else value


def _misfit(operand: str, value: Any) -> str | None:
    """What the value should have been, or None if it is that."""
    match operand:
        case "none" if value is not None and value is not True:
            return "left out"
        case "scalar" if type(value) not in _SCALARS:
            return "text, a number, true or false"
        case "ordered" if as_number(value) is None and as_instant(value) is None:
            return "a number or an RFC 3339 date"
        case "text" if type(value) not in (str, int):
            return "text"
        case "list" if type(value) is not list or any(type(v) not in _SCALARS for v in value):
            return "a list of texts or numbers"
        case "period":
            try:
                Period.model_validate(value)
            except ValidationError:
                return "a period such as {duration: 7, unit: days}"
    return None


def _kind(condition: Any) -> str:
    fields = condition if isinstance(condition, dict) else getattr(condition, "__dict__", {})
    return "<any>" if "any" in fields else "<all>" if "all" in fields else "<predicate>"


def _no_duplicates(conditions: list["Condition"]) -> list["Condition"]:
    first_seen: dict[str, int] = {}
    for position, condition in enumerate(conditions, start=1):
        first = first_seen.setdefault(condition.model_dump_json(), position)
        if first != position:
            raise ValueError(f"Condition {position} is a duplicate of condition {first}.")
    return conditions


Condition = Annotated[
    Annotated[Predicate, Tag("<predicate>")]
    | Annotated["AnyOf", Tag("<any>")]
    | Annotated["AllOf", Tag("<all>")],
    Discriminator(_kind),
]
Conditions = Annotated[
    list[Condition], Field(max_length=MAX_CONDITIONS), AfterValidator(_no_duplicates)
]


class AnyOf(Model):
    any: Conditions = Field(min_length=1)

    def compile(self) -> Check:
        return _until(True, self.any)


class AllOf(Model):
    all: Conditions = Field(min_length=1)

    def compile(self) -> Check:
        return _until(False, self.all)


def _until(decisive: bool, conditions: Sequence[Predicate | AnyOf | AllOf]) -> Check:
    checks = [condition.compile() for condition in conditions]
    if len(checks) == 1:
        return checks[0]

    def check(context: Json, now: datetime, evidence: Evidence) -> bool:
        for one in checks:
            if one(context, now, evidence) == decisive:
                return decisive
        return not decisive

    return check


class Filter(RootModel[Conditions]):
    """Conditions that must all hold. An empty list always does."""

    model_config = ConfigDict(json_schema_extra={"x-widget": "filter"})

    @cached_property
    def holds(self) -> Check:
        return _until(False, self.root)
