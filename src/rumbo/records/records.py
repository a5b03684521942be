"""Saving and deleting records, always many at a time."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from rumbo.audience.subscribers import find_subscribers, load_subscribers
from rumbo.db.runtime import Tx, dumps
from rumbo.engine.model import Json
from rumbo.engine.project import Actor
from rumbo.engine.records import SUBSCRIBER, RecordChange, RecordSaved, depth_after
from rumbo.engine.run import Turn
from rumbo.engine.subscriber import merge
from rumbo.errors import Invalid
from rumbo.records.objects import ensure_object, load_objects
from rumbo.records.triggering import start_on_changes
from rumbo.runs.effects import writes

_NAMED = "project_id = current_project() AND object = $1 AND key = ANY($2)"


@dataclass(frozen=True, slots=True)
class Save:
    id: str
    fields: Json
    event: str | None = None
    """What the app says it is, where Rumbo cannot know: for an external object."""
    depth: int = 0


def _instant_after(tx: Tx, last: datetime | None) -> datetime:
    """A transaction may have waited for the record's lock, or save the same record twice."""
    return max(tx.now, last + timedelta(milliseconds=1)) if last else tx.now


async def save_records(tx: Tx, object: str, saves: Sequence[Save]) -> None:
    """Applies the saves in order, and starts the workflows that they match."""
    external = await ensure_object(tx, object)
    for save in saves:
        if external and save.fields:
            raise Invalid.at("fields", f"'{object}' is an external object: report only the id.")
        if save.event and not external:
            raise Invalid.at("event", "Only the record of an external object takes an event.")
    await start_on_changes(tx, object, await _store(tx, object, saves))


async def _store(tx: Tx, object: str, saves: Sequence[Save]) -> list[RecordChange]:
    rows = await tx.fetch(
        f"SELECT key, id, fields, updated_at FROM records WHERE {_NAMED}"
        " ORDER BY key FOR NO KEY UPDATE",
        *(object, list({save.id for save in saves})),
    )
    latest = {row["key"]: row["fields"] for row in rows}
    saved_at = {row["key"]: row["updated_at"] for row in rows}
    changes = []
    for save in saves:
        before = latest.get(save.id)
        try:
            after = latest[save.id] = merge(before or {}, save.fields)
        except ValueError as error:
            raise Invalid.at("fields", f"Record '{save.id}' is too large. {error}") from None
        event = save.event or ("insert" if before is None else "update")
        at = saved_at[save.id] = _instant_after(tx, saved_at.get(save.id))
        changes.append(RecordChange(object, save.id, event, after, before, save.depth, at))

    await tx.write(
        "UPDATE records r SET fields = new.fields::json, updated_at = new.at"
        " FROM unnest($1::bigint[], $2::text[], $3::timestamptz[]) AS new (id, fields, at)"
        " WHERE r.id = new.id AND r.id = ANY($1)",
        [(id, dumps(latest[key]), saved_at[key]) for key, id, *_ in rows],
    )
    new = latest.keys() - {row["key"] for row in rows}
    inserted = await tx.write(
        """
        INSERT INTO records (key, fields, object, created_at, updated_at)
        SELECT key, fields::json, $4, $5, at
        FROM unnest($1::text[], $2::text[], $3::timestamptz[]) new (key, fields, at)
        ON CONFLICT DO NOTHING RETURNING key
        """,
        [(key, dumps(latest[key]), saved_at[key]) for key in sorted(new)],
        *(object, tx.now),
    )
    # Another transaction has created these in the meantime, so here they are updates.
    if overtaken := new - {key for (key,) in inserted}:
        again = await _store(tx, object, [save for save in saves if save.id in overtaken])
        return [change for change in changes if change.id not in overtaken] + again
    return changes


async def delete_records(tx: Tx, object: str, ids: Collection[str]) -> int:
    """Returns how many there were. Those of an external object count even if never reported."""
    rows = await tx.fetch(
        f"""
        DELETE FROM records WHERE id = ANY(ARRAY(
            SELECT id FROM records WHERE {_NAMED} ORDER BY key FOR UPDATE
        )) RETURNING key, fields, updated_at
        """,
        *(object, list(ids)),
    )
    last = {key: (fields, at) for key, fields, at in rows}
    if len(last) < len(ids) and (await load_objects(tx, {object}))[object]["external"]:
        last = dict.fromkeys(ids, ({}, None)) | last
    changes = [
        RecordChange(object, id, "delete", fields, fields, at=_instant_after(tx, at))
        for id, (fields, at) in last.items()
    ]
    await start_on_changes(tx, object, changes)
    return len(changes)


async def load_fields(tx: Tx, object: str, ids: Collection[str]) -> dict[str, Json]:
    """Of those that exist, by id."""
    if object == SUBSCRIBER:
        found = await find_subscribers(tx, ids)
        subscribers = await load_subscribers(tx, found.values())
        return {name: subscribers[id] for name, id in found.items() if id in subscribers}
    rows = await tx.fetch(f"SELECT key, fields FROM records WHERE {_NAMED}", object, list(ids))
    return {row["key"]: row["fields"] for row in rows}


@writes(RecordSaved)
async def _save_for_runs(tx: Tx, effects: list[tuple[Turn, RecordSaved]]) -> None:
    by_object = defaultdict(list)
    for turn, saved in effects:
        save = Save(saved.id, saved.fields, depth=depth_after(turn.context))
        by_object[saved.object].append(save)
    name = effects[0][0].context["workflow"]["workflow_name"]
    actor, tx.actor = tx.actor, Actor("system", None, f"workflow {name}")
    try:
        for object in sorted(by_object):
            await save_records(tx, object, by_object[object])
    finally:
        tx.actor = actor
