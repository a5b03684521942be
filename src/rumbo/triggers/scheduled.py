from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import Field, field_validator, model_validator

from rumbo.engine.action import Issue
from rumbo.engine.audience import Audience
from rumbo.engine.calendar import Instant, instant_of, next_cron_time
from rumbo.engine.model import widget
from rumbo.engine.project import World
from rumbo.engine.trigger import Trigger


class Scheduled(Trigger):
    """Starts once, or on a repeating schedule in the project's zone."""

    trigger_type = "scheduled"
    label = "Schedule"

    cron: Annotated[str | None, Field(max_length=200), widget("cron")] = None
    """Five fields: `0 8 * * 1-5` is 08:00 on weekdays."""
    at: Instant | None = None
    """Without an offset, it is read in the project's zone."""
    audience: Audience | None = None
    """With none, there is one run about nobody."""

    @field_validator("cron")
    @classmethod
    def _readable(cls, cron: str | None) -> str | None:
        if cron is not None:
            if len(cron.split()) != 5:
                raise ValueError("A cron expression has five fields, such as 0 8 * * 1-5.")
            try:
                CronSim(cron, datetime(2000, 1, 1, tzinfo=UTC))
            except CronSimError as error:
                raise ValueError(f"Invalid cron expression: {error}.") from None
        return cron

    @model_validator(mode="after")
    def _once_or_repeating(self) -> Self:
        if (self.cron is None) == (self.at is None):
            raise ValueError("Give either cron or at.")
        return self

    def provides(self) -> Iterable[str]:
        return ("trigger.scheduled_for", *(["subscriber"] if self.audience else []))

    def next_start(self, world: World, after: datetime) -> datetime | None:
        zone = ZoneInfo(world.project.timezone or "UTC")
        if self.at is None:
            return next_cron_time(str(self.cron), after, zone)
        at = self.at if self.at.tzinfo else instant_of(self.at.date(), self.at.time(), zone)
        return at if at > after else None

    def check(self, world: World) -> Iterable[Issue]:
        field = "cron" if self.at is None else "at"
        if world.project.timezone is None and not (self.at and self.at.tzinfo):
            message = "A schedule needs the project's time zone. Set its timezone."
            yield Issue(field=field, message=message)
        elif self.next_start(world, world.now) is None:
            message = "This time has passed, so publishing now will start nothing."
            yield Issue(field=field, message=message, severity="warning")
