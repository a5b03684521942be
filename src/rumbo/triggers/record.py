from collections.abc import Iterable
from typing import Literal, Self

from pydantic import Field, model_validator

from rumbo.engine.action import Issue
from rumbo.engine.filters import Predicate
from rumbo.engine.paths import Path
from rumbo.engine.project import World
from rumbo.engine.records import NO_CONDITION, SUBSCRIBER, ObjectName, RecordEvent
from rumbo.engine.trigger import Trigger

Updates = Literal["all", "relevant"]


class Record(Trigger):
    """Starts when your app saves or deletes a record, such as an order."""

    trigger_type = "record"
    label = "Record saved"

    object: ObjectName
    events: list[RecordEvent] = Field(["insert", "update"], min_length=1, max_length=3)
    updates: Updates = "all"
    """With `relevant`, an update counts only if it changes a field that the workflow reads."""
    subscriber: Path | None = None
    """Where to read the external id of the person whom the run is about."""

    @model_validator(mode="after")
    def _a_subscriber_is_its_own(self) -> Self:
        if self.object == SUBSCRIBER:
            self.subscriber = None
        return self

    def provides(self) -> Iterable[str]:
        yield from ("record", "record.id", "previous")
        yield from ("trigger.event", "trigger.object", "trigger.record_id", "trigger.depth")
        if self.subscriber or self.object == SUBSCRIBER:
            yield "subscriber"
        yield from self._fields_that_must_be_set()

    def _fields_that_must_be_set(self) -> Iterable[str]:
        """No record without a total gets past `record.total gt 1000`."""
        for one in self.conditions.root:
            if isinstance(one, Predicate) and one.field.startswith("record."):
                may_be_missing = one.operator in ("neq", "changed") or "not_" in one.operator
                if not (may_be_missing or one.value_from):
                    yield one.field

    def listens_to(self) -> str:
        return str(self.object)

    def check(self, world: World) -> Iterable[Issue]:
        if self.conditions.root and self.object.is_external(world):
            yield Issue(field="conditions", message=NO_CONDITION)
