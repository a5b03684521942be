"""The operators of the filter language."""

import operator
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any, Literal

Test = Callable[[Any, Any, datetime], bool]
Operand = Literal["none", "scalar", "ordered", "text", "list", "period"]

_NUMBER = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
_INSTANT = re.compile(
    r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
    r"([T ][0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]+)?)?(Z|[+-][0-9]{2}(:?[0-9]{2})?)?)?"
)
_ACCENTS = re.compile("[\u0300-\u036f]")


@dataclass(frozen=True, slots=True)
class Operator:
    operand: Operand
    test: Test
    """Takes the field's value, the operand and the time."""


def as_number(value: Any) -> Decimal | None:
    """Numbers often arrive as text, from forms and spreadsheets."""
    if type(value) in (int, float) or (type(value) is str and _NUMBER.fullmatch(value)):
        return Decimal(str(value))
    return None


def as_instant(value: Any) -> datetime | None:
    """An RFC 3339 instant or date. One with no offset is in UTC."""
    if type(value) is not str or not _INSTANT.fullmatch(value):
        return None
    try:
        instant = datetime.fromisoformat(value)
    except ValueError:
        return None
    return instant if instant.tzinfo else instant.replace(tzinfo=UTC)


def fold(text: str) -> str:
    """Text without case or accents."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text)).lower()


def _equal(actual: Any, wanted: Any, _now: datetime) -> bool:
    if actual is None or wanted is None:
        return False
    if type(actual) is type(wanted):
        return bool(actual == wanted)
    if type(actual) is bool or type(wanted) is bool:
        return str(actual).lower() == str(wanted).lower()
    number = as_number(actual)
    return number is not None and number == as_number(wanted)


def _ordered(compare: Callable[[Any, Any], bool]) -> Test:
    def test(actual: Any, wanted: Any, _now: datetime) -> bool:
        if type(actual) is int and type(wanted) is int:
            return compare(actual, wanted)
        for convert in (as_number, as_instant):
            if (left := convert(actual)) is not None and (right := convert(wanted)) is not None:
                return compare(left, right)
        return False

    return test


def _among(actual: Any, wanted: Any, now: datetime) -> bool:
    return type(wanted) is list and any(_equal(actual, option, now) for option in wanted)


def _textual(compare: Callable[[str, str], bool]) -> Test:
    def test(actual: Any, wanted: Any, _now: datetime) -> bool:
        if type(actual) is not str or type(wanted) not in (str, int):
            return False
        return compare(fold(actual), fold(str(wanted)))

    return test


_has_text = _textual(operator.contains)


def _contains(actual: Any, wanted: Any, now: datetime) -> bool:
    if type(actual) is list:
        return _among(wanted, actual, now)
    return _has_text(actual, wanted, now)


def _exists(actual: Any, _wanted: Any, _now: datetime) -> bool:
    return actual is not None


def _within_last(actual: Any, period: timedelta, now: datetime) -> bool:
    instant = as_instant(actual)
    return instant is not None and now - period <= instant <= now


def _older_than(actual: Any, period: timedelta, now: datetime) -> bool:
    instant = as_instant(actual)
    return instant is not None and instant < now - period


def _changed(actual: Any, previous: Any, now: datetime) -> bool:
    return actual is not previous and not _equal(actual, previous, now)


def _negated(test: Test) -> Test:
    return lambda actual, wanted, now: not test(actual, wanted, now)


OPERATORS = {
    "eq": Operator("scalar", _equal),
    "neq": Operator("scalar", _negated(_equal)),
    "gt": Operator("ordered", _ordered(operator.gt)),
    "gte": Operator("ordered", _ordered(operator.ge)),
    "lt": Operator("ordered", _ordered(operator.lt)),
    "lte": Operator("ordered", _ordered(operator.le)),
    "in": Operator("list", _among),
    "not_in": Operator("list", _negated(_among)),
    "contains": Operator("scalar", _contains),
    "not_contains": Operator("scalar", _negated(_contains)),
    "starts_with": Operator("text", _textual(str.startswith)),
    "ends_with": Operator("text", _textual(str.endswith)),
    "exists": Operator("none", _exists),
    "not_exists": Operator("none", _negated(_exists)),
    "within_last": Operator("period", _within_last),
    "older_than": Operator("period", _older_than),
    "changed": Operator("none", _changed),
}
