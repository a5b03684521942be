"""Things that subscribers did."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import orjson
from pydantic import Field, field_validator

from rumbo.audience.subscribers import Subscribers, ensure_subscribers, subscriber_part
from rumbo.db.runtime import Tx, dumps
from rumbo.engine.calendar import AwareInstant, rfc3339
from rumbo.engine.model import Json, Model, Name, example
from rumbo.engine.paths import Parts
from rumbo.hooks import Hook

MAX_DATA_BYTES = 100_000
_HISTORY_BEGINS = timedelta(days=1)


def check_data_size(data: Json) -> Json:
    if len(orjson.dumps(data)) > MAX_DATA_BYTES:
        raise ValueError(f"It may take at most {MAX_DATA_BYTES:,} bytes.")
    return data


class Event(Model):
    model_config = example({"name": "signed_up", "subscriber": "cust-41", "data": {"plan": "pro"}})

    name: Name
    subscriber: Name
    """An external id. A subscriber who is new is created."""
    data: dict[str, Any] = Field(default_factory=dict)
    occurred_at: AwareInstant | None = None
    """By default, and at the latest, now."""
    start_workflows: bool | None = None
    """By default it does, unless it is dated more than a day back."""

    _data_fits = field_validator("data")(check_data_size)

    def is_news(self, tx: Tx) -> bool:
        if self.start_workflows is not None:
            return self.start_workflows
        return self.occurred_at is None or tx.now - self.occurred_at <= _HISTORY_BEGINS


events_recorded: Hook[[Tx, Sequence[tuple[int, Event]]], None] = Hook()
"""Gets each event with its subscriber's id."""


async def record_events(tx: Tx, events: Sequence[Event]) -> None:
    ids = await ensure_subscribers(tx, {event.subscriber for event in events})
    await tx.write(
        """
        INSERT INTO events (subscriber_id, name, data, occurred_at)
        SELECT subscriber_id, name, data::json, least(occurred_at, $5)
        FROM unnest($1::bigint[], $2::text[], $3::text[], $4::timestamptz[])
          AS new (subscriber_id, name, data, occurred_at)
        """,
        [
            (ids[event.subscriber], event.name, dumps(event.data), event.occurred_at)
            for event in events
        ],
        tx.now,
    )
    await events_recorded(tx, [(ids[event.subscriber], event) for event in events])


@subscriber_part("events")
async def _load_latest(tx: Tx, subscribers: Subscribers, below: set[Parts]) -> None:
    names = None if () in below else [str(path[0]) for path in below]
    for subscriber in subscribers.values():
        subscriber["events"] = dict(subscriber.get("events", ()))
    for subscriber_id, name, latest in await tx.fetch(
        """
        SELECT subscriber_id, name, max(occurred_at) FROM events
        WHERE subscriber_id = ANY($1) AND ($2::text[] IS NULL OR name = ANY($2))
        GROUP BY subscriber_id, name
        """,
        *(list(subscribers), names),
    ):
        subscribers[subscriber_id]["events"][name] = rfc3339(latest)
