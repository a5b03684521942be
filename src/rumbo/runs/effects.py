"""Storing what a batch of turns has asked for: one write per kind of effect."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

from rumbo.audience.subscribers import store_changes
from rumbo.db.runtime import Tx
from rumbo.engine.records import depth_after
from rumbo.engine.run import Turn
from rumbo.engine.subscriber import SubscriberChanged

E = TypeVar("E")
Writer = Callable[[Tx, list[tuple[Turn, E]]], Awaitable[None]]

_WRITERS: dict[type, Writer[Any]] = {}


def writes(effect: type[E]) -> Callable[[Writer[E]], Writer[E]]:
    """Registers the function that stores every effect of this type in a batch."""

    def register(writer: Writer[E]) -> Writer[E]:
        _WRITERS[effect] = writer
        return writer

    return register


async def write_effects(tx: Tx, turns: Sequence[Turn]) -> None:
    by_kind = defaultdict(list)
    for turn in turns:
        for effect in turn.effects:
            by_kind[type(effect)].append((turn, effect))
    # The subscribers first, as other writers may read them; then in an order that all batches
    # share, so that they take their locks alike.
    for kind in sorted(by_kind, key=lambda kind: (kind is not SubscriberChanged, kind.__name__)):
        await _WRITERS[kind](tx, by_kind[kind])


@writes(SubscriberChanged)
async def _change_subscribers(tx: Tx, effects: list[tuple[Turn, SubscriberChanged]]) -> None:
    changes: dict[int, SubscriberChanged] = {}
    for turn, change in effects:
        subscriber_id = turn.run.subscriber_id
        assert subscriber_id is not None
        first = changes.get(subscriber_id, change)
        depth = max(first.depth, depth_after(turn.context))
        changes[subscriber_id] = SubscriberChanged(first.before, change.after, depth)
    await store_changes(tx, changes)
