from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from rumbo.engine.trigger import Trigger

OwnEventName = Literal[
    "delivery.sent",
    "delivery.delivered",
    "delivery.read",
    "delivery.bounced",
    "delivery.dead",
    "delivery.skipped",
    "subscriber.opted_out",
    "run.completed",
    "run.cancelled",
    "task.resolved",
    "task.cancelled",
    "task.expired",
]


class OwnEvent(Trigger):
    """Starts on something that happens in Rumbo. Its details are the run's `record`."""

    trigger_type = "rumbo.event"
    label = "Rumbo event"

    events: list[OwnEventName] = Field(min_length=1, max_length=50)

    def provides(self) -> Iterable[str]:
        yield from ("subscriber", "record", "record.id")
        yield from ("trigger.event", "trigger.object", "trigger.record_id", "trigger.depth")

    def listens_to(self) -> str:
        return "rumbo"
