"""Moving people in and out of segments, in the transaction that changes them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from rumbo.audience.events import Event, events_recorded
from rumbo.audience.merging import subscribers_merged
from rumbo.audience.subscribers import (
    Subscribers,
    load_parts,
    load_subscribers,
    subscribers_changed,
)
from rumbo.db.runtime import Tx
from rumbo.engine.calendar import rfc3339
from rumbo.engine.model import Json
from rumbo.engine.paths import Parts
from rumbo.engine.subscriber import SubscriberChanged
from rumbo.runs.entry import Entry, trigger_context
from rumbo.runs.triggering import find_listeners
from rumbo.segments.segments import Segment, lock_segments

_STORED = """
SELECT subscriber_id FROM segment_members WHERE segment_id = $1 AND subscriber_id = ANY($2)
"""
_REMOVE = "DELETE FROM {} WHERE segment_id = $1 AND subscriber_id = ANY($2)"


@subscribers_changed.listen
async def _follow_changes(tx: Tx, changes: Mapping[int, SubscriberChanged]) -> None:
    if not (segments := await lock_segments(tx, shared=True)):
        return
    after = {id: dict(change.after) for id, change in changes.items()}
    await load_parts(tx, after, _paths(segments))
    before = {id: after[id] | one.before for id, one in changes.items() if one.before}
    new = after.keys() - before.keys()
    for segment in segments:
        reading = {path[1] for path in segment.rule.paths} - {"events"}
        touched = {
            id: subscriber
            for id, subscriber in after.items()
            if id in new or any(before[id][str(f)] != subscriber[str(f)] for f in reading)
        }
        await start_journeys(tx, segment, await review(tx, segment, touched, before, new))


@events_recorded.listen
async def _follow_events(tx: Tx, events: Sequence[tuple[int, Event]]) -> None:
    if not (segments := await lock_segments(tx, shared=True)):
        return
    concerned: dict[Segment, set[int]] = defaultdict(set)
    for segment in segments:
        for id, event in events:
            if ("subscriber", "events", event.name) in segment.rule.paths:
                concerned[segment].add(id)
    ids = {id for ids in concerned.values() for id in ids}
    after = await load_subscribers(tx, ids, _paths(concerned), lock=True)
    before = await _before_events(tx, after) if any(s.is_building for s in concerned) else {}
    with_news = {id for id, event in events if event.is_news(tx)}
    for segment, ids in concerned.items():
        entered = await review(tx, segment, {id: after[id] for id in ids}, before)
        await start_journeys(tx, segment, [id for id in entered if id in with_news])


@subscribers_merged.listen
async def _follow_a_merge(tx: Tx, target_id: int) -> None:
    segments = await lock_segments(tx, shared=True)
    merged = await load_subscribers(tx, [target_id], _paths(segments))
    for segment in segments:
        await start_journeys(tx, segment, await review(tx, segment, merged, merged))


def _paths(segments: Collection[Segment]) -> set[Parts]:
    return {path for segment in segments for path in segment.rule.paths}


async def _before_events(tx: Tx, subscribers: Subscribers) -> Subscribers:
    """As they were without the events that this transaction has stored."""
    before: Subscribers = {id: one | {"events": {}} for id, one in subscribers.items()}
    for id, name, latest in await tx.fetch(
        "SELECT subscriber_id, name, max(occurred_at) FROM events"
        " WHERE subscriber_id = ANY($1) AND xmin <> pg_current_xact_id()::xid GROUP BY 1, 2",
        list(subscribers),
    ):
        before[id]["events"][name] = rfc3339(latest)
    return before


async def review(
    tx: Tx, segment: Segment, people: Subscribers, before: Subscribers, new: Collection[int] = ()
) -> list[int]:
    """Stores whether each of these locked subscribers belongs, and returns those who entered.

    `before` tells who belonged already among those whom a build has not reached. Nothing is
    stored yet for the `new`, so the segments that they are not in cost no query.
    """
    if not people:
        return []

    def matches(subscriber: Json | None) -> bool:
        return bool(subscriber) and segment.rule.holds({"subscriber": subscriber}, tx.now, [])

    older = [id for id in people if id not in new]
    stored = {id for (id,) in await tx.fetch(_STORED, segment.id, older)} if older else set()
    belong = {id for id, subscriber in people.items() if matches(subscriber)}
    await tx.write(
        "INSERT INTO segment_members (subscriber_id, segment_id) SELECT unnest($1::bigint[]), $2",
        [(id,) for id in sorted(belong - stored)],
        segment.id,
    )
    if left := list(stored - belong):
        await tx.execute(_REMOVE.format("segment_members"), segment.id, left)
    if segment.rule.timed:
        await _schedule_reviews(tx, segment, people, older)
    return [
        id
        for id in sorted(belong)
        if not (matches(before.get(id)) if segment.awaits_build(id) else id in stored)
    ]


async def _schedule_reviews(
    tx: Tx, segment: Segment, people: Subscribers, older: list[int]
) -> None:
    due = {id: segment.rule.next_review({"subscriber": one}, tx.now) for id, one in people.items()}
    if never := [id for id in older if due[id] is None]:
        await tx.execute(_REMOVE.format("segment_reviews"), segment.id, never)
    await tx.write(
        """
        INSERT INTO segment_reviews AS r (subscriber_id, due_at, segment_id)
        SELECT *, $3 FROM unnest($1::bigint[], $2::timestamptz[])
        ON CONFLICT (segment_id, subscriber_id) DO UPDATE SET due_at = excluded.due_at
        WHERE r.due_at <> excluded.due_at
        """,
        [(id, instant) for id, instant in due.items() if instant],
        segment.id,
    )


async def start_journeys(tx: Tx, segment: Segment, entered: list[int]) -> None:
    for listener in await find_listeners(tx, "segment.entered", [segment.key]) if entered else ():
        trigger = trigger_context(tx, "segment.entered", {}, segment=segment.key)
        await listener.enter(tx, [Entry(id, {"trigger": trigger}) for id in entered])
