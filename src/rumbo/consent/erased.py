"""An erased person's opt-outs, kept by hashes, so that an old list cannot resubscribe them."""

import hashlib
from collections.abc import Mapping

from rumbo.audience.holdings import subscriber_erasing, subscriber_exporting
from rumbo.audience.subscribers import load_subscribers, subscribers_changed
from rumbo.consent.opt_outs import Choice, read_opt_outs, set_consent
from rumbo.db.runtime import Tx
from rumbo.engine.model import Json
from rumbo.engine.subscriber import SubscriberChanged
from rumbo.projects.projects import note_use

_USE = "erased_opt_outs"


def _identifiers(subscriber: Json | None) -> set[str]:
    if subscriber is None:
        return set()
    addresses = {address.lower() for name in ("email", "phone") if (address := subscriber[name])}
    return {f"id {subscriber['external_id']}", *addresses}


def _digest(tx: Tx, identifier: str) -> bytes:
    return hashlib.blake2b(identifier.encode(), key=tx.project.id.bytes, digest_size=16).digest()


@subscriber_erasing.listen
async def _keep_opt_outs(tx: Tx, subscriber_id: int) -> None:
    subscriber = (await load_subscribers(tx, [subscriber_id]))[subscriber_id]
    opt_outs = (await read_opt_outs(tx, [subscriber_id]))[subscriber_id]
    await tx.write(
        "INSERT INTO erased_opt_outs (digest, channel, topic)"
        " SELECT * FROM unnest($1::bytea[], $2::text[], $3::text[]) ON CONFLICT DO NOTHING",
        [
            (_digest(tx, identifier), channel, topic or "")
            for identifier in _identifiers(subscriber)
            for channel, topic in opt_outs
        ],
    )
    if opt_outs:
        await note_use(tx, [_USE])


@subscribers_changed.listen
async def _restore_opt_outs(tx: Tx, changes: Mapping[int, SubscriberChanged]) -> None:
    if _USE not in tx.project.uses:
        return
    rows = await tx.write(
        """
        SELECT new.id, erased.channel, nullif(erased.topic, '')
        FROM unnest($1::bigint[], $2::bytea[]) AS new (id, digest), LATERAL (
            SELECT channel, topic FROM erased_opt_outs
            WHERE project_id = current_project() AND digest = new.digest OFFSET 0
        ) erased
        """,
        [
            (id, _digest(tx, identifier))
            for id, change in changes.items()
            for identifier in _identifiers(change.after) - _identifiers(change.before)
        ],
    )
    await set_consent(tx, [Choice(*row) for row in rows], source="before_erasure")


@subscriber_exporting.listen
async def _suppressions(tx: Tx, subscriber_id: int) -> dict[str, list[Json]]:
    """They are held by address, and outlast an erasure: the list exists to block that address."""
    subscriber = (await load_subscribers(tx, [subscriber_id])).get(subscriber_id)
    rows = await tx.fetch(
        "SELECT channel, address, reason, detail, created_at FROM suppressions"
        " WHERE project_id = current_project() AND address = ANY($1)",
        list(_identifiers(subscriber)),
    )
    return {"suppressions": [dict(row) for row in rows]}
