"""Asking PgQueuer for a worker to look at a lane."""

from asyncpg import Record
from pgqueuer import AsyncpgDriver, Queries

from rumbo.db.connection import Connection

# A job clears the flag before it claims rows, so at most one waits per lane and no wake-up is
# lost. PgQueuer's dedupe_key would lose them, as it covers running jobs too. An old flag belongs
# to a job that died before it could clear it.
_RAISE_FLAGS = """
UPDATE lanes SET waiting_since = now()
WHERE id = ANY(ARRAY(
    SELECT id FROM lanes
    WHERE id = ANY($1) AND (waiting_since IS NULL OR waiting_since < now() - interval '10 s')
    ORDER BY id FOR NO KEY UPDATE {skipping}
))
RETURNING id, project_id, pool
"""


def queue(db: Connection) -> Queries:
    return Queries(AsyncpgDriver(db))  # type: ignore[arg-type]


async def wake_lanes(db: Connection, lanes: list[int], skip_locked: bool) -> None:
    query = _RAISE_FLAGS.format(skipping="SKIP LOCKED" if skip_locked else "")
    if rows := await db.fetch(query, lanes):
        await queue(db).enqueue(
            [row["pool"] for row in rows],
            [f"{row['project_id']} {row['id']}".encode() for row in rows],
            [int(row["pool"].startswith("urgent")) for row in rows],
        )


async def lower_flag(db: Connection, lane_id: int) -> Record | None:
    return await db.fetchrow(
        "UPDATE lanes SET waiting_since = NULL WHERE id = $1"
        " RETURNING id, project_id, kind, pool, key",
        lane_id,
    )
