"""The names that a project's data uses, so that forms can offer them."""

from dataclasses import dataclass
from typing import Any, Literal

from rumbo.db.runtime import Tx
from rumbo.engine.model import Json
from rumbo.engine.scalars import as_instant

ValueType = Literal["text", "number", "boolean", "date", "list", "object", "unknown"]

_MOST_NAMES = 500
# Names come from a sample, so that the answer is as quick in a large project as in a small one.
_SUBSCRIBERS_SAMPLED = 500
_EVENTS_SAMPLED = 10_000
_DEEPEST = 3

_ATTRIBUTES = """
SELECT DISTINCT ON (key) key, value
FROM (
    (SELECT attributes FROM subscribers WHERE project_id = current_project() ORDER BY id LIMIT $1)
    UNION ALL
    (SELECT attributes FROM subscribers WHERE project_id = current_project()
     ORDER BY id DESC LIMIT $1)
) sample, jsonb_each(attributes)
ORDER BY key LIMIT $2
"""
# One descent of the index per tag, however many people have it.
_TAGS = """
WITH RECURSIVE tags (tag) AS (
    SELECT min(tag) FROM subscriber_tags WHERE project_id = current_project()
    UNION ALL
    SELECT (SELECT min(tag) FROM subscriber_tags
            WHERE project_id = current_project() AND tag > tags.tag)
    FROM tags WHERE tag IS NOT NULL
)
SELECT tag FROM tags WHERE tag IS NOT NULL LIMIT $1
"""
_EVENTS = """
SELECT name, data FROM events WHERE project_id = current_project() AND id = ANY(ARRAY(
    SELECT max(id) FROM (
        SELECT id, name FROM events WHERE project_id = current_project() ORDER BY id DESC LIMIT $1
    ) sample GROUP BY name LIMIT $2
)) ORDER BY name
"""


@dataclass(frozen=True, slots=True)
class Vocabulary:
    attributes: dict[str, ValueType]
    tags: list[str]
    events: dict[str, dict[str, ValueType]]
    """By name, the fields of the latest one's data."""


async def load_vocabulary(tx: Tx) -> Vocabulary:
    attributes = await tx.fetch(_ATTRIBUTES, _SUBSCRIBERS_SAMPLED, _MOST_NAMES)
    events = await tx.fetch(_EVENTS, _EVENTS_SAMPLED, _MOST_NAMES)
    return Vocabulary(
        attributes=typed_fields({row["key"]: row["value"] for row in attributes}),
        tags=[row["tag"] for row in await tx.fetch(_TAGS, _MOST_NAMES)],
        events={row["name"]: typed_fields(row["data"]) for row in events},
    )


def segment_of_path(name: str) -> str:
    """How a name follows a path, in a filter and in Liquid alike. Empty if it cannot."""
    if name.isidentifier() and name.isascii():
        return f".{name}"
    quotes = [quote for quote in "\"'" if quote not in name]
    return f"[{quotes[0]}{name}{quotes[0]}]" if name and quotes else ""


def typed_fields(data: Json, depth: int = 1) -> dict[str, ValueType]:
    """By the ending that each adds to a path, such as `.address.city`."""
    fields: dict[str, ValueType] = {}
    for name, value in list(data.items())[:_MOST_NAMES]:
        if not (ending := segment_of_path(name)):
            continue
        if isinstance(value, dict) and value and depth < _DEEPEST:
            fields |= {
                ending + inner: kind for inner, kind in typed_fields(value, depth + 1).items()
            }
        else:
            fields[ending] = _type_of(value)
    return fields


def _type_of(value: Any) -> ValueType:
    kinds: dict[type, ValueType] = {
        str: "text",
        int: "number",
        float: "number",
        bool: "boolean",
        list: "list",
        dict: "object",
    }
    return "date" if as_instant(value) else kinds.get(type(value), "unknown")
