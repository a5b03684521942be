"""All that is held on a person: every table with a `subscriber_id`, found in the catalogue."""

from dataclasses import dataclass

from rumbo.db.runtime import Tx
from rumbo.engine.model import Json
from rumbo.hooks import Hook

subscriber_erasing: Hook[[Tx, int], None] = Hook()
"""Gets the id of a locked subscriber, before their rows are deleted."""
subscriber_exporting: Hook[[Tx, int], dict[str, list[Json]]] = Hook()
"""Adds rows that are about a subscriber but have no `subscriber_id`, by table."""

NARROWED: dict[str, str] = {}
"""For a table whose index has another column before `subscriber_id`, SQL that lists its values."""

_CATALOGUE = """
SELECT c.relname,
       ARRAY(SELECT attname::text FROM pg_attribute
             WHERE attrelid = c.oid AND (atttypid = 'bytea'::regtype
                                         OR attname IN ('project_id', 'subscriber_id'))),
       ARRAY(SELECT ROW(
                 ARRAY(SELECT pg_get_indexdef(indexrelid, n, false)
                       FROM generate_series(1, indnkeyatts) n),
                 coalesce(pg_get_expr(indpred, indrelid), 'true'), indnullsnotdistinct)
             FROM pg_index WHERE indrelid = c.oid AND indisunique AND a.attnum = ANY(indkey))
FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid AND a.attname = 'subscriber_id'
WHERE c.relnamespace = current_schema()::regnamespace AND c.relkind = 'r'
ORDER BY c.relname
"""


@dataclass(frozen=True, slots=True)
class Holding:
    table: str
    unexported: list[str]
    """Internal ids, and bytes, which are sealed secrets or hashes."""
    unique_keys: list[tuple[list[str], str, bool]]
    """The columns of each, its condition, and whether nulls are equal in it."""

    def of(self, subscriber: str) -> str:
        """SQL that picks the rows of the subscriber whose id is this SQL."""
        narrowed = NARROWED.get(self.table, "project_id = current_project()")
        return f"{narrowed} AND subscriber_id = {subscriber}"

    def colliding(self) -> str:
        """SQL that picks the rows of $1 which a unique index would not let $2 have as well."""
        collisions = []
        for columns, condition, nulls_are_equal in self.unique_keys:
            key = f"({', '.join('0' if c == 'subscriber_id' else c for c in columns)}, 0)"
            complete = "" if nulls_are_equal else f" AND {key} IS NOT NULL"
            kept = f"SELECT {key}::text FROM {self.table} WHERE {self.of('$2')} AND {condition}"
            collisions.append(f"({condition}{complete} AND {key}::text IN ({kept}))")
        return f"{self.of('$1')} AND ({' OR '.join(collisions)})"


class _Holdings(list[Holding]):
    """Read once per process: the schema does not change under it."""


async def holdings(tx: Tx) -> list[Holding]:
    known = tx.runtime.shared(_Holdings)
    if not known:
        known[:] = [Holding(*row) for row in await tx.fetch(_CATALOGUE)]
    return known


async def move_holdings(tx: Tx, source_id: int, target_id: int) -> None:
    """Where only one row may exist, the target's stays."""
    tables = await holdings(tx)
    drops = [f"DELETE FROM {h.table} WHERE {h.colliding()}" for h in tables if h.unique_keys]
    moves = [f"UPDATE {h.table} SET subscriber_id = $2 WHERE {h.of('$1')}" for h in tables]
    await tx.execute(_together(drops), source_id, target_id)
    await tx.execute(_together(moves), source_id, target_id)


async def export_holdings(tx: Tx, subscriber_id: int) -> dict[str, list[Json]]:
    held = {
        holding.table: await tx.fetchval(
            f"SELECT coalesce(jsonb_agg(to_jsonb(held) - $2::text[]), '[]')"
            f" FROM {holding.table} held WHERE {holding.of('$1')}",
            *(subscriber_id, holding.unexported),
        )
        for holding in await holdings(tx)
    }
    for others in await subscriber_exporting(tx, subscriber_id):
        held |= others
    return held


async def erase_subscriber(tx: Tx, subscriber_id: int) -> None:
    await tx.one(
        "such subscriber", "SELECT id FROM subscribers WHERE id = $1 FOR UPDATE", subscriber_id
    )
    await subscriber_erasing(tx, subscriber_id)
    deletions = [f"DELETE FROM {h.table} WHERE {h.of('$1')}" for h in await holdings(tx)]
    deletions.append("DELETE FROM subscribers WHERE id = $1")
    await tx.execute(_together(deletions), subscriber_id)


def _together(statements: list[str]) -> str:
    return f"WITH {', '.join(f's{n} AS ({sql})' for n, sql in enumerate(statements))} SELECT"
