import datetime as dt
from collections.abc import Iterable
from typing import Self

from pydantic import Field, model_validator

from rumbo.engine.action import Action, Issue, Preset
from rumbo.engine.calendar import Day, TimeOfDay, Weekday, instant_of, next_local_time
from rumbo.engine.project import World
from rumbo.engine.run import Outcome, Turn, Wait


class WaitUntil(Action):
    """Wait until a time of day in the subscriber's zone, or else in the project's."""

    action_type = "flow.wait_until"
    label = "Wait until"
    ui_category = "time"
    presets = [
        Preset(id="wait_until", label="Wait until", icon="calendar-clock", config={"time": "09:00"})
    ]

    time: TimeOfDay
    weekday: Weekday | None = None
    day_of_month: int | None = Field(None, ge=1, le=31)
    """In a shorter month, its last day."""
    date: Day | None = None
    """If it has passed, the run goes on at once."""

    @model_validator(mode="after")
    def _one_kind_of_day(self) -> Self:
        if sum(day is not None for day in (self.weekday, self.day_of_month, self.date)) > 1:
            raise ValueError("Give at most one of weekday, day_of_month and date.")
        return self

    def run(self, turn: Turn) -> Outcome:
        now, at = turn.world.now, dt.time.fromisoformat(self.time)
        if self.date is None:
            return Wait(next_local_time(now, turn.zone, at, self.weekday, self.day_of_month))
        instant = instant_of(dt.date.fromisoformat(self.date), at, turn.zone)
        return Wait(instant) if instant > now else None

    def waits(self) -> bool:
        return True

    def check(self, world: World) -> Iterable[Issue]:
        if world.project.timezone is None:
            message = "Waiting until a time needs the project's time zone. Set its timezone."
            yield Issue(field="time", message=message)
