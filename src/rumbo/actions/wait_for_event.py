from collections.abc import Iterable
from datetime import timedelta
from typing import Literal, Self

from pydantic import Field, model_validator

from rumbo.engine.action import Action, Issue, Preset, check_wait_length
from rumbo.engine.calendar import Unit, rfc3339, span
from rumbo.engine.document import EventName
from rumbo.engine.filters import Filter
from rumbo.engine.given import Given
from rumbo.engine.model import Json, StepId
from rumbo.engine.project import World
from rumbo.engine.run import End, Goto, Ignore, Outcome, Signal, Turn, Wait


class WaitForEvent(Action):
    """Wait until the person does something, and go another way if they do not."""

    action_type = "flow.wait_for_event"
    label = "Wait for an event"
    ui_category = "time"
    namespace = "event"
    assumes = "event"
    input_requirements = ["subscriber"]
    output_schema = {"event.name": "string", "event.data": "object", "event.occurred_at": "string"}
    presets = [
        Preset(
            id="wait_for_event",
            label="Wait for an event",
            icon="radar",
            config={"timeout_duration": 3, "timeout_unit": "days"},
        )
    ]

    event: EventName
    conditions: Filter = Field(default_factory=lambda: Filter([]))
    """They can read the event, as in `event.data.order_id`."""
    timeout_duration: float = Field(30, gt=0, strict=True)
    timeout_unit: Unit = "days"
    on_timeout_step: StepId | None = None
    """Without it, the run ends when the time is up."""
    since: Literal["run_start", "now"] = "run_start"
    """With `run_start`, an event that came earlier in the run counts too. Each counts once."""

    @model_validator(mode="after")
    def _timeout_is_whole(self) -> Self:
        if len({"timeout_duration", "timeout_unit"} & self.model_fields_set) == 1:
            raise ValueError("Give timeout_duration and timeout_unit together.")
        span(self.timeout_duration, self.timeout_unit)
        return self

    @property
    def timeout(self) -> timedelta:
        return span(self.timeout_duration, self.timeout_unit)

    def run(self, turn: Turn) -> Outcome:
        if self.since == "run_start" and any(self._take(turn, e) for e in turn.kept("event")):
            return None
        return Wait(turn.world.now + self.timeout)

    def resume(self, turn: Turn, signal: Signal) -> Outcome | Ignore:
        if signal.kind == "timer":
            turn.note = {"timed_out": True}
            if self.on_timeout_step:
                return Goto(self.on_timeout_step)
            return End("completed", f"The event '{self.event}' did not come in time.")
        return None if signal.kind == "event" and self._take(turn, signal.data) else Ignore()

    def _take(self, turn: Turn, event: Json) -> bool:
        if event["name"] != self.event:
            return False
        if not self.conditions.holds({**turn.context, "event": event}, turn.world.now, []):
            return False
        turn.replace("event", event)
        turn.keep("event", [other for other in turn.kept("event") if other is not event])
        turn.note = {"event": self.event}
        return True

    def assume(self, turn: Turn, given: Given) -> Signal | None:
        if given.event is None:
            return None
        return Signal("event", data={**dict(given.event), "occurred_at": rfc3339(turn.world.now)})

    def events(self) -> Iterable[str]:
        return (self.event,)

    def reads_own_outputs(self) -> bool:
        return True

    def waits(self) -> bool:
        return True

    def check(self, world: World) -> Iterable[Issue]:
        return check_wait_length(self.timeout, "timeout_duration", world)
