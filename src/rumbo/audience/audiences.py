"""Going through the people of an audience, a page at a time."""

from collections.abc import Awaitable, Callable
from typing import Any

from rumbo.audience.subscribers import find_subscribers
from rumbo.db.runtime import Tx
from rumbo.engine.audience import Audience
from rumbo.engine.model import Json
from rumbo.errors import Invalid, NotFound

# Takes the audience's value, two ids and a limit. Gives its members above the first id and up to
# the second, in order.
Members = Callable[[Tx, Any, int, int, int], Awaitable[list[int]]]
_KINDS: dict[str, Members] = {}


def audience_kind(name: str) -> Callable[[Members], Members]:
    def register(members: Members) -> Members:
        _KINDS[name] = members
        return members

    return register


@audience_kind("all")
async def _everyone(tx: Tx, _all: bool, after: int, last: int, limit: int) -> list[int]:
    ids: list[int] = await tx.fetchval(
        """
        SELECT ARRAY(
            SELECT id FROM subscribers
            WHERE project_id = current_project() AND id > 0 AND id > $1 AND id <= $2
            ORDER BY id LIMIT $3
        )
        """,
        *(after, last, limit),
    )
    return ids


@audience_kind("tag")
async def _tagged(tx: Tx, tag: str, after: int, last: int, limit: int) -> list[int]:
    ids: list[int] = await tx.fetchval(
        """
        SELECT ARRAY(
            SELECT subscriber_id FROM subscriber_tags
            WHERE project_id = current_project() AND subscriber_id > $1 AND subscriber_id <= $2
              AND tag = $4
            ORDER BY subscriber_id LIMIT $3
        )
        """,
        *(after, last, limit, tag),
    )
    return ids


async def last_subscriber(tx: Tx) -> int:
    last = await tx.fetchval(
        "SELECT max(id) FROM subscribers WHERE project_id = current_project() AND id > 0"
    )
    return int(last or 0)


async def open_audience(tx: Tx, audience: Audience) -> tuple[Json, list[str]]:
    """A cursor for `next_members`, and the listed external ids that belong to nobody."""
    if audience.subscribers is not None:
        ids = await find_subscribers(tx, audience.subscribers)
        unknown = [external_id for external_id in audience.subscribers if external_id not in ids]
        return {"ids": sorted(set(ids.values())), "done": False}, unknown
    [(kind, value)] = audience.model_dump(mode="json", exclude_none=True).items()
    if audience.segment:
        try:
            await _KINDS[kind](tx, value, 0, 0, 0)
        except NotFound as unknown_segment:
            raise Invalid.at("audience.segment", unknown_segment.detail) from None
    # People who sign up later are left out, or a busy project's audience would never end.
    last = await last_subscriber(tx)
    return {"kind": kind, "value": value, "after": 0, "last": last, "done": False}, []


async def next_members(tx: Tx, cursor: Json, limit: int) -> list[int]:
    """Moves the cursor on, and sets its `done` at the end."""
    if "ids" in cursor:
        listed: list[int] = cursor["ids"]
        cursor.update(ids=listed[limit:], done=len(listed) <= limit)
        return listed[:limit]
    kind = _KINDS[cursor["kind"]]
    members = await kind(tx, cursor["value"], cursor["after"], cursor["last"], limit)
    cursor["after"] = members[-1] if members else cursor["after"]
    cursor["done"] = len(members) < limit
    return members
