"""A field of a filter as SQL. Each reading of it is NULL where the value is of another kind."""

from collections.abc import Callable
from dataclasses import dataclass

from rumbo.engine.paths import Parts
from rumbo.engine.scalars import Bind, as_instant_sql, as_number_sql

# Takes a test of one element, and gives SQL for whether the value is a list that has such a one.
AnyElement = Callable[[Callable[["SqlField"], str]], str]


@dataclass(frozen=True, slots=True)
class SqlField:
    exists: str = "false"
    text: str = "NULL::text"
    flag: str = "NULL::boolean"
    number: str = "NULL::numeric"
    """A number itself."""
    numeric: str = "NULL::numeric"
    """A number, or text that reads as one."""
    instant: str = "NULL::timestamptz"
    any_element: AnyElement = lambda _test: "false"


def text_field(sql: str) -> SqlField:
    return SqlField(
        f"{sql} IS NOT NULL", sql, numeric=as_number_sql(sql), instant=as_instant_sql(sql)
    )


def instant_field(sql: str) -> SqlField:
    """As the context has it: RFC 3339 text, to the millisecond."""
    text = f"""to_char({sql}, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')"""
    return SqlField(f"{sql} IS NOT NULL", text, instant=f"date_trunc('milliseconds', {sql})")


def json_field(sql: str, parts: Parts, bind: Bind) -> SqlField:
    """What `read` finds at this path below a jsonb value."""
    for part in parts:
        is_list = f"jsonb_typeof({sql}) = 'array'"
        if type(part) is int:
            sql = f"(CASE WHEN {is_list} THEN {sql} -> {part} END)"
        elif part == "size":
            size = f"to_jsonb(jsonb_array_length({sql}))"
            sql = f"(CASE WHEN {is_list} THEN {size} ELSE {sql} -> 'size' END)"
        else:
            sql = f"({sql} -> {bind(part, 'text')})"
    kind, text = f"jsonb_typeof({sql})", f"({sql} #>> '{{}}')"

    def any_element(test: Callable[[SqlField], str]) -> str:
        found = f"SELECT FROM jsonb_array_elements({sql}) element"
        found += f" WHERE {test(json_field('element', (), bind))}"
        return f"CASE {kind} WHEN 'array' THEN EXISTS ({found}) END"

    return SqlField(
        exists=f"{kind} <> 'null'",
        text=f"(CASE {kind} WHEN 'string' THEN {text} END)",
        flag=f"(CASE {kind} WHEN 'boolean' THEN {sql}::boolean END)",
        number=f"(CASE {kind} WHEN 'number' THEN {sql}::numeric END)",
        numeric=f"(CASE {kind} WHEN 'number' THEN {sql}::numeric"
        f" WHEN 'string' THEN {as_number_sql(text)} END)",
        instant=f"(CASE {kind} WHEN 'string' THEN {as_instant_sql(text)} END)",
        any_element=any_element,
    )
