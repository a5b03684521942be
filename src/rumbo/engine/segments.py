"""Segments as the engine sees them: named filters about one subscriber."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from rumbo.engine.filters import Filter, Predicate
from rumbo.engine.model import Json, Reference, find

SEGMENTS = ("subscriber", "segments")


class SegmentKey(Reference):
    widget = kind = "segment"


def segments_of(subscriber: Json, filters: Mapping[str, Filter | None], now: datetime) -> list[str]:
    """A segment with no filter here, as in an offline test, stays as the subscriber has it."""
    context = {"subscriber": subscriber}
    kept = [key for key in subscriber.get("segments", ()) if not filters.get(key)]
    held = [key for key, rule in filters.items() if rule and rule.holds(context, now, [])]
    return sorted(kept + held)


def segments_compared(config: object) -> Iterator[str]:
    """The keys that its filters look for in `subscriber.segments`."""
    for _, predicate in find(config, Predicate):
        if predicate.field.parts == SEGMENTS and predicate.value is not None:
            yield str(predicate.value)
