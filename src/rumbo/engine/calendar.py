"""Date arithmetic: durations, local times and schedules."""

import calendar
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from itertools import count
from typing import Annotated, Literal, Self, get_args
from zoneinfo import ZoneInfo

from cronsim import CronSim
from pydantic import AfterValidator, AwareDatetime, BeforeValidator, Field, model_validator

from rumbo.engine.model import Model, widget

Unit = Literal["seconds", "minutes", "hours", "days", "weeks"]
Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]

_LONGEST = timedelta(days=36_600)


def span(duration: float, unit: Unit) -> timedelta:
    """Days and weeks are plain multiples of 24 hours."""
    if duration > _LONGEST / timedelta(**{unit: 1}):
        raise ValueError("A duration cannot be longer than 100 years.")
    return timedelta(**{unit: duration})


class Period(Model):
    duration: float = Field(gt=0, strict=True)
    unit: Unit

    @model_validator(mode="after")
    def _fits_the_calendar(self) -> Self:
        span(self.duration, self.unit)
        return self

    @cached_property
    def length(self) -> timedelta:
        return span(self.duration, self.unit)


def _time_of_day(value: object) -> str:
    found = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(:00)?", str(value))
    if not found:
        raise ValueError("Write the time as HH:MM on the 24-hour clock, such as 09:00.")
    return f"{found[1]:0>2}:{found[2]}"


def _day(text: str) -> str:
    return str(_in_range(datetime.combine(date.fromisoformat(text), time())).date())


def _in_range(instant: datetime) -> datetime:
    if not 1900 <= instant.year < 2200:
        raise ValueError("The year must be between 1900 and 2199.")
    return instant


TimeOfDay = Annotated[str, BeforeValidator(_time_of_day), widget("time")]
Day = Annotated[str, AfterValidator(_day), widget("date")]
Instant = Annotated[datetime, AfterValidator(_in_range)]
AwareInstant = Annotated[AwareDatetime, AfterValidator(_in_range)]


def instant_of(day: date, at: time, zone: ZoneInfo) -> datetime:
    """A local time as an instant: the first if it repeats, the next valid minute if skipped."""
    local = datetime.combine(day, at)
    while True:
        instant = local.replace(tzinfo=zone).astimezone(UTC)
        if instant.astimezone(zone).replace(tzinfo=None) == local:
            return instant
        local = local.replace(second=0) + timedelta(minutes=1)


def next_local_time(
    now: datetime,
    zone: ZoneInfo,
    at: time,
    weekday: Weekday | None = None,
    day_of_month: int | None = None,
) -> datetime:
    """The first instant after `now` at which the zone's clocks show `at` on a matching day."""
    # Yesterday's time can fall on today where the clocks skip the end of a day.
    days = _days_from(now.astimezone(zone).date() - timedelta(days=1), weekday, day_of_month)
    return next(instant for day in days if (instant := instant_of(day, at, zone)) > now)


def _days_from(first: date, weekday: Weekday | None, day_of_month: int | None) -> Iterator[date]:
    for offset in count():
        day = first + timedelta(days=offset)
        if weekday and get_args(Weekday)[day.weekday()] != weekday:
            continue
        if day_of_month and day.day != min(
            day_of_month, calendar.monthrange(day.year, day.month)[1]
        ):
            continue
        yield day


def next_cron_time(cron: str, now: datetime, zone: ZoneInfo) -> datetime | None:
    # Inside a repeated hour the first match can be one that has already passed.
    instants = (local.astimezone(UTC) for local in CronSim(cron, now.astimezone(zone)))
    return next((instant for instant in instants if instant > now), None)


def rfc3339(instant: datetime) -> str:
    return instant.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
