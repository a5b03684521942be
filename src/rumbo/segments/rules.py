"""A segment's filter: what it may read, its SQL form, and when time can change its answer."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import Self

from pydantic import model_validator

from rumbo.db.runtime import Row, Tx
from rumbo.engine.filters import AllOf, AnyOf, Filter, Predicate
from rumbo.engine.model import Json, find
from rumbo.engine.operators import OPERATORS
from rumbo.engine.paths import Parts
from rumbo.engine.scalars import as_instant
from rumbo.engine.sql_fields import SqlField, instant_field, json_field, text_field
from rumbo.errors import did_you_mean

_TEXT_FIELDS = ("external_id", "email", "phone", "name", "timezone", "locale")
_FIELDS = (*_TEXT_FIELDS, "tags", "attributes", "events")
_MOST_PREDICATES = 100
_DEEPEST = 5
# A period includes its last instant, so the answer changes just after it.
_JUST_AFTER = timedelta(milliseconds=1)
# Dates such as 9999-12-31 stand for never.
_HORIZON = timedelta(days=100 * 365)


class Rule(Filter):
    """Conditions on a subscriber's fields, tags, attributes and events, which must all hold."""

    @model_validator(mode="after")
    def _reads_one_subscriber(self) -> Self:
        if len(self.predicates) > _MOST_PREDICATES:
            raise ValueError(f"A segment has at most {_MOST_PREDICATES} conditions.")
        for predicate in self.predicates:
            if predicate.value_from:
                raise ValueError("A segment compares with fixed values, not with value_from.")
            if problem := _unreadable(predicate.field.parts):
                raise ValueError(f"A segment cannot read {predicate.field}. {problem}")
        return self

    @cached_property
    def predicates(self) -> list[Predicate]:
        return [predicate for _, predicate in find(self.root, Predicate)]

    @cached_property
    def paths(self) -> set[Parts]:
        return {predicate.field.parts for predicate in self.predicates}

    @cached_property
    def timed(self) -> list[Predicate]:
        return [one for one in self.predicates if OPERATORS[one.operator].operand == "period"]

    def next_review(self, context: Json, now: datetime) -> datetime | None:
        """When a date of theirs next enters or leaves one of the periods."""
        turns = [
            instant if instant > now else instant + predicate.literal + _JUST_AFTER
            for predicate in self.timed
            if (instant := as_instant(predicate.field.read(context)))
            and now - predicate.literal <= instant < now + _HORIZON
        ]
        return min(turns, default=None)


def _unreadable(parts: Parts) -> str | None:
    match parts:
        case ("subscriber", "segments", *_):
            return "Repeat the other segment's conditions instead."
        case ("subscriber", "events" | "attributes" as group):
            return f"Name one, as in subscriber.{group}.NAME."
        case ("subscriber", "tags", _, *_) if parts[2:] != ("size",):
            return "Use subscriber.tags with 'contains'."
        case ("subscriber", name, *below) if name in _FIELDS:
            deepest = _DEEPEST if name == "attributes" else 0 if name in _TEXT_FIELDS else 1
            return "It lies too deep." if len(below) > deepest else None
        case ("subscriber", name, *_):
            return did_you_mean(str(name), _FIELDS).strip() or (
                f"Did you mean 'subscriber.attributes.{name}'?"
            )
    return "Its fields start with 'subscriber.'."


class RuleQuery:
    """A rule as SQL over the subscribers `s` whose ids are above $1 and up to $2."""

    def __init__(self, rule: Rule, now: datetime, after: int, through: int) -> None:
        self._args: list[object] = [after, through]
        self._placeholders = ["$1::bigint", "$2::bigint"]
        self._rule, self._now = rule, now
        self._events: dict[object, str] = {}
        self.holds = f"({self._all(rule.root, 'AND')}) IS TRUE"
        latest = "".join(
            f", LATERAL (SELECT max(occurred_at) AS latest FROM events"
            f" WHERE subscriber_id = s.id AND name = {self.bind(name, 'text')} OFFSET 0) {alias}"
            for name, alias in self._events.items()
        )
        self.source = (
            f"subscribers s{latest}"
            " WHERE s.project_id = current_project() AND s.id > 0 AND s.id > $1 AND s.id <= $2"
        )

    def bind(self, value: object, kind: str) -> str:
        self._args.append(value)
        self._placeholders.append(f"${len(self._args)}::{kind}")
        return self._placeholders[-1]

    async def fetch(self, tx: Tx, sql: str) -> list[Row]:
        # PostgreSQL must know the type of every parameter, also of one that no operator used.
        typed = f"typed AS (SELECT {', '.join(self._placeholders)})"
        rest = f", {sql.strip()[4:]}" if sql.strip().startswith("WITH") else sql
        return await tx.fetch(f"WITH {typed} {rest}", *self._args)

    def next_review(self) -> str:
        """The SQL form of `Rule.next_review`."""
        turns = []
        for predicate in self._rule.timed:
            period = predicate.literal
            now, start, end = (
                self.bind(self._now + shift, "timestamptz")
                for shift in (timedelta(), -period, _HORIZON)
            )
            turns.append(
                f"(SELECT CASE WHEN at > {now} THEN at"
                f" ELSE at + {self.bind(period + _JUST_AFTER, 'interval')} END"
                f" FROM (SELECT {self._field(predicate).instant} AS at OFFSET 0) dated"
                f" WHERE at >= {start} AND at < {end})"
            )
        return f"least({', '.join(turns)})" if turns else "NULL::timestamptz"

    def _all(self, conditions: Sequence[Predicate | AnyOf | AllOf], joint: str) -> str:
        return f" {joint} ".join(f"({self._one(one)})" for one in conditions) or "true"

    def _one(self, condition: Predicate | AnyOf | AllOf) -> str:
        if isinstance(condition, AnyOf):
            return self._all(condition.any, "OR")
        if isinstance(condition, AllOf):
            return self._all(condition.all, "AND")
        field, operator = self._field(condition), OPERATORS[condition.operator]
        assert operator.sql, "Only a record's fields can have changed."
        return operator.sql(field, condition.literal, self._now, self.bind)

    def _field(self, predicate: Predicate) -> SqlField:
        _, name, *below = predicate.field.parts
        if name == "attributes":
            return json_field("s.attributes", tuple(below), self.bind)
        if name == "events":
            alias = self._events.setdefault(str(below[0]), f"event{len(self._events)}")
            return instant_field(f"{alias}.latest")
        if name == "tags" and below:
            count = "(SELECT count(*) FROM subscriber_tags WHERE subscriber_id = s.id)"
            return SqlField(exists="true", number=count, numeric=count)
        if name == "tags":
            return SqlField(exists="true", any_element=_any_tag)
        return text_field(f"s.{name}")


def _any_tag(test: Callable[[SqlField], str]) -> str:
    # The range lets PostgreSQL read a tag's holders once, instead of asking for each person.
    return (
        "EXISTS (SELECT FROM subscriber_tags t WHERE t.project_id = current_project()"
        " AND t.subscriber_id > $1 AND t.subscriber_id <= $2 AND t.subscriber_id = s.id"
        f" AND ({test(text_field('t.tag'))}))"
    )
