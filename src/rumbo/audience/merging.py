"""Making one subscriber of two who turn out to be the same person."""

from rumbo.audience.holdings import move_holdings
from rumbo.audience.subscribers import load_subscribers, store_changes
from rumbo.db.runtime import Tx
from rumbo.engine.subscriber import SubscriberChanged, merge, retag
from rumbo.errors import Conflict
from rumbo.hooks import Hook

subscribers_merging: Hook[[Tx, int, int], None] = Hook()
"""Gets the ids of the source and the target, both locked, before the source's rows move."""
subscribers_merged: Hook[[Tx, int], None] = Hook()
"""Gets the target's id."""


async def merge_subscribers(tx: Tx, source_id: int, target_id: int) -> None:
    """The target gets all that the source had, and keeps its own value where both have one.

    The source's external id goes on leading to the target.
    """
    ids = [source_id, target_id]
    # The strongest lock, which also waits for those who are adding events or devices.
    await tx.execute("SELECT FROM subscribers WHERE id = ANY($1) ORDER BY id FOR UPDATE", ids)
    pair = await load_subscribers(tx, ids)
    if len(pair) < 2:
        return
    source, target = pair[source_id], pair[target_id]
    merged = {name: source[name] if value is None else value for name, value in target.items()}
    try:
        merged["attributes"] = merge(source["attributes"], target["attributes"])
        merged["tags"] = retag(source["tags"], target["tags"], [])
    except ValueError as error:
        raise Conflict(f"Their tags or attributes do not fit in one subscriber. {error}") from None

    await subscribers_merging(tx, source_id, target_id)
    await tx.execute(
        """
        WITH tags AS (DELETE FROM subscriber_tags WHERE subscriber_id = $1),
             devices AS (UPDATE devices SET vouched = true WHERE subscriber_id = $1)
        DELETE FROM subscribers WHERE id = $1
        """,
        source_id,
    )
    await move_holdings(tx, source_id, target_id)
    await add_aliases(tx, [(source["external_id"], target_id)])
    await store_changes(tx, {target_id: SubscriberChanged(target, merged)})
    await subscribers_merged(tx, target_id)


async def add_aliases(tx: Tx, aliases: list[tuple[str, int]]) -> None:
    """Makes each external id, which no subscriber has, lead to the subscriber beside it."""
    await tx.write(
        "INSERT INTO subscriber_aliases (external_id, subscriber_id)"
        " SELECT * FROM unnest($1::text[], $2::bigint[]) ON CONFLICT DO NOTHING",
        aliases,
    )
