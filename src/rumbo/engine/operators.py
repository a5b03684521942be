"""The operators of the filter language, each in Python and, for segments, in SQL."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from rumbo.engine.scalars import Bind, as_instant, as_number, fold, fold_sql
from rumbo.engine.sql_fields import SqlField

Test = Callable[[Any, Any, datetime], bool]
Sql = Callable[[SqlField, Any, datetime, Bind], str]
Operand = Literal["none", "scalar", "ordered", "text", "list", "period"]


@dataclass(frozen=True, slots=True)
class Operator:
    operand: Operand
    test: Test
    """Takes the field's value, the operand and the time."""
    sql: Sql | None
    """The same as a condition, in which NULL counts as false."""

    def negated(self) -> "Operator":
        test, sql = self.test, self.sql
        return Operator(
            self.operand,
            lambda actual, wanted, now: not test(actual, wanted, now),
            sql and (lambda *given: f"({sql(*given)}) IS NOT TRUE"),
        )


def _equal(actual: Any, wanted: Any, _now: datetime) -> bool:
    if actual is None or wanted is None:
        return False
    if type(actual) is type(wanted):
        return bool(actual == wanted)
    if type(actual) is bool or type(wanted) is bool:
        return str(actual).lower() == str(wanted).lower()
    number = as_number(actual)
    return number is not None and number == as_number(wanted)


def _equal_sql(field: SqlField, wanted: Any, now: datetime, bind: Bind) -> str:
    return _among_sql(field, [wanted], now, bind)


def _among(actual: Any, wanted: Any, now: datetime) -> bool:
    return type(wanted) is list and any(_equal(actual, option, now) for option in wanted)


def _among_sql(field: SqlField, wanted: list[Any], _now: datetime, bind: Bind) -> str:
    texts = [option for option in wanted if type(option) is str]
    words = [str(option).lower() for option in wanted if type(option) in (str, bool)]
    # Each way of reading the field, and the options that equal a value read in that way.
    readings: list[tuple[str, str, list[Any]]] = [
        (field.text, "text", texts),
        (field.flag, "boolean", [word == "true" for word in words if word in ("true", "false")]),
        (field.number, "numeric", [n for n in map(as_number, texts) if n is not None]),
        (field.numeric, "numeric", [as_number(n) for n in wanted if type(n) in (int, float)]),
        (
            f'lower({field.text} COLLATE "C")',
            "text",
            [str(option).lower() for option in wanted if type(option) is bool],
        ),
    ]
    tests = [
        f"{reading} = {bind(options[0], kind)}"
        if len(options) == 1
        else f"{reading} = ANY({bind(options, f'{kind}[]')})"
        for reading, kind, options in readings
        if options and not reading.startswith("NULL")
    ]
    return " OR ".join(tests) or "false"


def _ordered(compare: Callable[[Any, Any], bool], sign: str) -> Operator:
    def test(actual: Any, wanted: Any, _now: datetime) -> bool:
        if type(actual) is int and type(wanted) is int:
            return compare(actual, wanted)
        for convert in (as_number, as_instant):
            if (left := convert(actual)) is not None and (right := convert(wanted)) is not None:
                return compare(left, right)
        return False

    def sql(field: SqlField, wanted: Any, _now: datetime, bind: Bind) -> str:
        if (number := as_number(wanted)) is not None:
            return f"{field.numeric} {sign} {bind(number, 'numeric')}"
        instant = as_instant(wanted)
        assert instant, "Filters check their operands."
        # As text, since the driver cannot pass the first and last days of the calendar.
        return f"{field.instant} {sign} (SELECT {bind(instant.isoformat(), 'text')}::timestamptz)"

    return Operator("ordered", test, sql)


def _textual(compare: Callable[[str, str], bool], pattern: str) -> Operator:
    def test(actual: Any, wanted: Any, _now: datetime) -> bool:
        if type(actual) is not str or type(wanted) not in (str, int):
            return False
        return compare(fold(actual), fold(str(wanted)))

    def sql(field: SqlField, wanted: Any, _now: datetime, bind: Bind) -> str:
        if field.text.startswith("NULL") or type(wanted) not in (str, int):
            return "false"
        sought = fold(str(wanted))
        escaped = sought.replace("\\", "\\\\").replace("%", "\\%").replace("_", "\\_")
        return f"{fold_sql(field.text, sought, bind)} LIKE {bind(pattern.format(escaped), 'text')}"

    return Operator("text", test, sql)


_HAS_TEXT = _textual(operator.contains, "%{}%")


def _contains(actual: Any, wanted: Any, now: datetime) -> bool:
    if type(actual) is list:
        return _among(wanted, actual, now)
    return _HAS_TEXT.test(actual, wanted, now)


def _contains_sql(field: SqlField, wanted: Any, now: datetime, bind: Bind) -> str:
    assert _HAS_TEXT.sql
    in_list = field.any_element(lambda element: _equal_sql(element, wanted, now, bind))
    return f"{in_list} OR {_HAS_TEXT.sql(field, wanted, now, bind)}"


def _exists(actual: Any, _wanted: Any, _now: datetime) -> bool:
    return actual is not None


def _exists_sql(field: SqlField, _wanted: Any, _now: datetime, _bind: Bind) -> str:
    return field.exists


def _within_last(actual: Any, period: timedelta, now: datetime) -> bool:
    instant = as_instant(actual)
    return instant is not None and now - period <= instant <= now


def _within_last_sql(field: SqlField, period: timedelta, now: datetime, bind: Bind) -> str:
    ends = f"{bind(now - period, 'timestamptz')}, {bind(now, 'timestamptz')}"
    return f"{field.instant} <@ (SELECT tstzrange({ends}, '[]'))"


def _older_than(actual: Any, period: timedelta, now: datetime) -> bool:
    instant = as_instant(actual)
    return instant is not None and instant < now - period


def _older_than_sql(field: SqlField, period: timedelta, now: datetime, bind: Bind) -> str:
    return f"{field.instant} < {bind(now - period, 'timestamptz')}"


def _changed(actual: Any, previous: Any, now: datetime) -> bool:
    return actual is not previous and not _equal(actual, previous, now)


OPERATORS = {
    "eq": (_EQUAL := Operator("scalar", _equal, _equal_sql)),
    "neq": _EQUAL.negated(),
    "gt": _ordered(operator.gt, ">"),
    "gte": _ordered(operator.ge, ">="),
    "lt": _ordered(operator.lt, "<"),
    "lte": _ordered(operator.le, "<="),
    "in": (_AMONG := Operator("list", _among, _among_sql)),
    "not_in": _AMONG.negated(),
    "contains": (_CONTAINS := Operator("scalar", _contains, _contains_sql)),
    "not_contains": _CONTAINS.negated(),
    "starts_with": _textual(str.startswith, "{}%"),
    "ends_with": _textual(str.endswith, "%{}"),
    "exists": (_EXISTS := Operator("none", _exists, _exists_sql)),
    "not_exists": _EXISTS.negated(),
    "within_last": (_WITHIN_LAST := Operator("period", _within_last, _within_last_sql)),
    "not_within_last": _WITHIN_LAST.negated(),
    "older_than": Operator("period", _older_than, _older_than_sql),
    # Only records have a previous value, and segments are about subscribers.
    "changed": Operator("none", _changed, None),
}
