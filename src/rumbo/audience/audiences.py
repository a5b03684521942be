"""Going through the people of an audience, a page at a time."""

from rumbo.audience.subscribers import find_subscribers
from rumbo.db.runtime import Tx
from rumbo.engine.audience import Audience
from rumbo.engine.model import Json

# By kind of audience: the ids above $1 and up to $2, in order, at most $3. $4 is its value.
AUDIENCE_QUERIES = {
    "all": """
        SELECT id FROM subscribers
        WHERE project_id = current_project() AND id > 0 AND id > $1 AND id <= $2 AND $4
        ORDER BY id LIMIT $3
    """,
    "tag": """
        SELECT subscriber_id FROM subscriber_tags
        WHERE project_id = current_project() AND subscriber_id > $1 AND subscriber_id <= $2
          AND tag = $4
        ORDER BY subscriber_id LIMIT $3
    """,
}


async def open_audience(tx: Tx, audience: Audience) -> tuple[Json, list[str]]:
    """A cursor for `next_members`, and the listed external ids that belong to nobody."""
    if audience.subscribers is not None:
        ids = await find_subscribers(tx, audience.subscribers)
        unknown = [external_id for external_id in audience.subscribers if external_id not in ids]
        return {"ids": sorted(ids.values()), "done": False}, unknown
    [(kind, value)] = audience.model_dump(exclude_none=True).items()
    # People who sign up later are left out, or a busy project's audience would never end.
    last = await tx.fetchval(
        "SELECT max(id) FROM subscribers WHERE project_id = current_project() AND id > 0"
    )
    return {"kind": kind, "value": value, "after": 0, "last": last or 0, "done": False}, []


async def next_members(tx: Tx, cursor: Json, limit: int) -> list[int]:
    """Moves the cursor on, and sets its `done` at the end."""
    if "ids" in cursor:
        listed: list[int] = cursor["ids"]
        cursor.update(ids=listed[limit:], done=len(listed) <= limit)
        return listed[:limit]
    members: list[int] = await tx.fetchval(
        f"SELECT ARRAY({AUDIENCE_QUERIES[cursor['kind']]})",
        *(cursor["after"], cursor["last"], limit, cursor["value"]),
    )
    cursor["after"] = members[-1] if members else cursor["after"]
    cursor["done"] = len(members) < limit
    return members
