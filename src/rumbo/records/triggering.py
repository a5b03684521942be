"""Starting the workflows that watch an object.

`Project.uses` comes with the project's row, so a save that nothing watches makes no query here.
"""

from collections.abc import Mapping, Sequence

from rumbo.audience.holdings import subscriber_erasing
from rumbo.audience.subscribers import (
    ensure_subscribers,
    find_subscribers,
    load_subscribers,
    subscribers_changed,
)
from rumbo.db.runtime import Row, Tx
from rumbo.engine.model import Json
from rumbo.engine.paths import Path
from rumbo.engine.program import Program
from rumbo.engine.records import MAX_DEPTH, SUBSCRIBER, RecordChange, record_paths
from rumbo.engine.subscriber import STORED_FIELDS, SubscriberChanged
from rumbo.projects.projects import note_use
from rumbo.runs.entry import Entry, trigger_context
from rumbo.runs.triggering import find_listeners
from rumbo.triggers.own_event import OwnEvent
from rumbo.triggers.record import Record
from rumbo.workflows.publishing import latest_version, workflow_changed

OWN_EVENTS = OwnEvent.trigger_type


@workflow_changed.listen
async def _note_what_is_watched(tx: Tx, _before: Row, after: Row) -> None:
    trigger = (await latest_version(tx, after)).program.trigger
    if isinstance(trigger, Record):
        await note_use(tx, [f"object {trigger.object}"])
    elif isinstance(trigger, OwnEvent):
        await note_use(tx, [OWN_EVENTS, *trigger.events])


def is_watched(tx: Tx, object: str) -> bool:
    return f"object {object}" in tx.project.uses


def entry_for(
    tx: Tx, trigger_type: str, change: RecordChange, subscriber_id: int | None = None
) -> Entry:
    context = change.context(trigger_context(tx, trigger_type, {}))
    refusal = "depth" if change.depth >= MAX_DEPTH else None
    return Entry(subscriber_id, context, f"{change.object}/{change.id}", refusal)


async def start_on_changes(
    tx: Tx, object: str, changes: Sequence[RecordChange], people: Mapping[str, int] | None = None
) -> None:
    """`people` is for subscribers: the id of each, by external id."""
    if not changes or not is_watched(tx, object):
        return
    for listener in await find_listeners(tx, "record", [object]):
        trigger = listener.version.program.trigger
        assert isinstance(trigger, Record)
        wanted = _counting(listener.version.program, trigger, changes)
        entries = [
            entry_for(tx, "record", change, (people or {}).get(change.id)) for change in wanted
        ]
        # A delete must not bring back someone who has been erased.
        create = changes[0].event != "delete"
        await name_subscribers(tx, trigger.subscriber, entries, create)
        await listener.enter(tx, entries)


def _counting(
    program: Program, trigger: Record, changes: Sequence[RecordChange]
) -> list[RecordChange]:
    changes = [change for change in changes if change.event in trigger.events]
    if trigger.updates == "all":
        return changes
    read = [*record_paths(program.paths), *record_paths(program.paths, "previous")]
    fields = [path[1:] for path in read]
    return [one for one in changes if one.event != "update" or not fields or one.touches(fields)]


async def name_subscribers(
    tx: Tx, path: Path | None, entries: Sequence[Entry], create: bool
) -> None:
    """Makes each entry about the person at that path of its context, if there is one."""
    if path is None:
        return
    named = [(entry, _external_id(path, entry.context or {})) for entry in entries]
    if names := {name for _, name in named if name}:
        ids = await (ensure_subscribers if create else find_subscribers)(tx, names)
        for entry, name in named:
            entry.subscriber_id = ids.get(name)


def _external_id(path: Path, context: Json) -> str:
    value = path.read(context)
    name = str(value).strip() if type(value) in (str, int) else ""
    return name if len(name) <= 200 else ""


def subscriber_fields(subscriber: Json) -> Json:
    return {name: subscriber[name] for name in STORED_FIELDS}


@subscribers_changed.listen
async def _start_on_subscribers(tx: Tx, changed: Mapping[int, SubscriberChanged]) -> None:
    if not is_watched(tx, SUBSCRIBER):
        return
    changes = [
        RecordChange(
            SUBSCRIBER,
            change.after["external_id"],
            "update" if change.before else "insert",
            subscriber_fields(change.after),
            change.before and subscriber_fields(change.before),
            change.depth,
        )
        for change in changed.values()
    ]
    people = {change.after["external_id"]: id for id, change in changed.items()}
    await start_on_changes(tx, SUBSCRIBER, changes, people)


@subscriber_erasing.listen
async def _start_on_erasure(tx: Tx, subscriber_id: int) -> None:
    """The run outlives the person, so it keeps only their id and what its conditions read."""
    if not is_watched(tx, SUBSCRIBER):
        return
    last = subscriber_fields((await load_subscribers(tx, [subscriber_id]))[subscriber_id])
    for listener in await find_listeners(tx, "record", [SUBSCRIBER]):
        program = listener.version.program
        if isinstance(program.trigger, Record) and "delete" in program.trigger.events:
            read = {"external_id", *(path[1] for path in program.entry_paths if path[1:])}
            kept = {name: value for name, value in last.items() if name in read}
            change = RecordChange(SUBSCRIBER, last["external_id"], "delete", kept, kept)
            await listener.enter(tx, [entry_for(tx, "record", change)])
