"""Reading and writing subscribers, always many at a time."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from operator import itemgetter

from rumbo.db.runtime import Tx, dumps
from rumbo.engine.model import Json
from rumbo.engine.paths import Parts
from rumbo.engine.subscriber import SubscriberChanged
from rumbo.hooks import Hook

Subscribers = dict[int, Json]
"""By id, each as the `subscriber` of a run's context."""
Edit = Callable[[Json], Json]

# Adds one part of the context to each subscriber. It gets the paths below that part which the
# workflow reads, where `()` is all of it.
PartLoader = Callable[[Tx, Subscribers, set[Parts]], Awaitable[None]]
_PARTS: dict[str, PartLoader] = {}

subscribers_changed: Hook[[Tx, Mapping[int, SubscriberChanged]], None] = Hook()

_COLUMNS = ("external_id", "email", "phone", "name", "timezone", "locale", "attributes")
_stored_of, _texts_of = itemgetter(*_COLUMNS), itemgetter(*_COLUMNS[:-1])
_BLANK = dict.fromkeys(_COLUMNS)
_READ = f"SELECT id, {', '.join(_COLUMNS)} FROM subscribers WHERE id = ANY($1)"
_FIND = """
SELECT external_id, id FROM subscribers s
WHERE project_id = current_project() AND external_id = ANY($1)
"""
_FIND_BY_ALIAS = """
SELECT a.external_id, s.id FROM subscriber_aliases a JOIN subscribers s ON s.id = a.subscriber_id
WHERE a.project_id = current_project() AND a.external_id = ANY($1)
"""
# One lock order everywhere, or two overlapping batches deadlock.
_LOCKED = " ORDER BY id FOR NO KEY UPDATE"
_ROWS = f"""
unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[],
       $8::text[], $9::bigint[]) AS new ({", ".join(_COLUMNS)}, email_key, id)
"""
_INSERT = f"""
INSERT INTO subscribers
    ({", ".join(_COLUMNS)}, email_key, created_at, updated_at, anonymous, project_id)
SELECT external_id, email, phone, name, timezone, locale, attributes::jsonb, email_key,
       $10, $10, $11, (SELECT current_project())
FROM {_ROWS}
ON CONFLICT (project_id, external_id) DO NOTHING
RETURNING external_id, id
"""
_UPDATE = f"""
UPDATE subscribers s
SET email = new.email, email_key = new.email_key, phone = new.phone, name = new.name,
    timezone = new.timezone, locale = new.locale, attributes = new.attributes::jsonb,
    updated_at = $10
FROM {_ROWS} WHERE s.id = new.id
"""


def subscriber_part(name: str) -> Callable[[PartLoader], PartLoader]:
    """Registers a part of `subscriber` that is loaded only for workflows that read it."""

    def register(load: PartLoader) -> PartLoader:
        _PARTS[name] = load
        return load

    return register


def blank_subscriber(external_id: str) -> Json:
    return {**_BLANK, "external_id": external_id, "attributes": {}, "tags": []}


async def find_subscribers(
    tx: Tx, external_ids: Iterable[str], hold: bool = False
) -> dict[str, int]:
    """Follows aliases. `hold` keeps those found from being merged away or erased meanwhile."""
    wanted, lock = list(external_ids), " FOR KEY SHARE OF s" * hold
    ids = {row[0]: row[1] for row in await tx.fetch(_FIND + lock, wanted)}
    if missing := [external_id for external_id in wanted if external_id not in ids]:
        ids.update((row[0], row[1]) for row in await tx.fetch(_FIND_BY_ALIAS + lock, missing))
    return ids


async def lock_subscribers(tx: Tx, ids: Collection[int]) -> None:
    await tx.execute(
        f"SELECT count(*) FROM (SELECT FROM subscribers WHERE id = ANY($1){_LOCKED}) locked", ids
    )


async def load_subscribers(
    tx: Tx, ids: Collection[int], reading: Collection[Parts] = (), lock: bool = False
) -> Subscribers:
    """`reading` names the paths of the context that will be read."""
    if not ids:
        return {}
    subscribers: Subscribers = {
        row[0]: {
            "external_id": row[1],
            "email": row[2],
            "phone": row[3],
            "name": row[4],
            "timezone": row[5],
            "locale": row[6],
            "attributes": row[7],
            "tags": [],
        }
        for row in await tx.fetch(_READ + _LOCKED if lock else _READ, list(ids))
    }
    # A statement of its own, so that it sees what a writer whom the lock waited for has done.
    for subscriber_id, tag in await tx.fetch(
        "SELECT subscriber_id, tag FROM subscriber_tags WHERE subscriber_id = ANY($1)"
        " ORDER BY subscriber_id, tag",
        list(subscribers),
    ):
        subscribers[subscriber_id]["tags"].append(tag)
    await load_parts(tx, subscribers, reading)
    return subscribers


async def load_parts(tx: Tx, subscribers: Subscribers, reading: Collection[Parts]) -> None:
    for name, load in _PARTS.items():
        if below := {path[2:] for path in reading if path[:2] == ("subscriber", name)}:
            await load(tx, subscribers, below)


async def save_subscribers(
    tx: Tx, edits: Sequence[tuple[str, Edit]], anonymous: bool = False
) -> dict[str, int]:
    """Applies each edit, in order, to the subscriber with that external id, who may be new."""
    ids = await find_subscribers(tx, {external_id for external_id, _ in edits})
    before = await load_subscribers(tx, set(ids.values()), lock=True)
    if len(before) < len(set(ids.values())):
        # Someone was merged or erased while we waited for their lock.
        return await save_subscribers(tx, edits, anonymous)
    after, new = dict(before), dict[str, Json]()
    for external_id, edit in edits:
        if id := ids.get(external_id):
            after[id] = edit(after[id])
        else:
            new[external_id] = edit(new.get(external_id) or blank_subscriber(external_id))

    rows = [_row(new[external_id]) for external_id in sorted(new)]
    for external_id, id in await tx.write(_INSERT, rows, tx.now, anonymous):
        ids[external_id], after[id] = id, new[external_id]
    await store_changes(tx, {id: SubscriberChanged(before.get(id), after[id]) for id in after})
    # Whoever is left was created by another transaction in the meantime.
    if overtaken := [edit for edit in edits if edit[0] not in ids]:
        ids |= await save_subscribers(tx, overtaken, anonymous)
    return ids


async def ensure_subscribers(
    tx: Tx, external_ids: Collection[str], anonymous: bool = False
) -> dict[str, int]:
    """Their ids, after creating those who are new. They will exist until the transaction ends."""
    ids = await find_subscribers(tx, external_ids, hold=True)
    if new := [(external_id, dict) for external_id in external_ids if external_id not in ids]:
        ids |= await save_subscribers(tx, new, anonymous)
    return ids


async def store_changes(tx: Tx, changes: Mapping[int, SubscriberChanged]) -> None:
    """Writes only what differs. The subscribers are locked, or have just been inserted."""
    changes = {id: change for id, change in changes.items() if change.before != change.after}
    updated, added, removed = [], [], []
    for id, change in changes.items():
        before, after = change.before, change.after
        if before and _stored_of(before) != _stored_of(after):
            updated.append(_row(after, id))
        had = before["tags"] if before else []
        if had != after["tags"]:
            added += [(id, tag) for tag in after["tags"] if tag not in had]
            removed += [(id, tag) for tag in had if tag not in after["tags"]]
    await tx.write(_UPDATE, updated, tx.now)
    await tx.write(
        "INSERT INTO subscriber_tags (subscriber_id, tag)"
        " SELECT * FROM unnest($1::bigint[], $2::text[])",
        added,
    )
    await tx.write(
        "DELETE FROM subscriber_tags t USING unnest($1::bigint[], $2::text[]) AS gone (id, tag)"
        " WHERE t.subscriber_id = gone.id AND t.tag = gone.tag",
        removed,
    )
    if changes:
        await subscribers_changed(tx, changes)


def _row(subscriber: Json, id: int | None = None) -> tuple[object, ...]:
    email = subscriber["email"]
    return (*_texts_of(subscriber), dumps(subscriber["attributes"]), email and email.lower(), id)
