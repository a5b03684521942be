"""Quiet hours and frequency caps, as both the outbox and simulations apply them."""

from collections.abc import Iterable
from datetime import datetime, time
from typing import Protocol, get_args
from zoneinfo import ZoneInfo

from rumbo.engine.calendar import next_local_time
from rumbo.engine.project import PersonalChannel, Project

PERSONAL_CHANNELS = get_args(PersonalChannel)
HELD = "It is held until the person's quiet hours end."
STALE = "It was held for so long that it had gone stale."
WITHDRAWN = "Its run had ended."


class Outgoing(Protocol):
    channel: str
    address: str | None
    transactional: bool


def is_paced(message: Outgoing, own_email: str | None) -> bool:
    """Replies are transactional. An email to another address does not disturb this person."""
    if message.transactional or message.channel not in PERSONAL_CHANNELS:
        return False
    return message.channel != "email" or str(message.address).lower() == str(own_email).lower()


def quiet_until(project: Project, channel: str, zone: str | None, now: datetime) -> datetime | None:
    """When the quiet hours end, if it is within them in the person's zone."""
    hours = project.settings.quiet_hours
    if hours is None or channel not in (hours.channels or PERSONAL_CHANNELS):
        return None
    local = ZoneInfo(zone or project.timezone or "UTC")
    start, end = (
        next_local_time(now, local, time.fromisoformat(at)) for at in (hours.start, hours.end)
    )
    return end if end < start else None


def over_cap(project: Project, channel: str, sent: Iterable[datetime], now: datetime) -> str | None:
    """Why one more message must be skipped, given when the earlier ones on its channel left."""
    ages = [now - at for at in sent]
    for cap in project.settings.frequency_caps:
        if cap.channel == channel and sum(age < cap.length for age in ages) >= cap.limit:
            period = f"{cap.duration:g} {cap.unit[:-1] if cap.duration == 1 else cap.unit}"
            return f"The frequency cap of {cap.limit} per {period} on {channel} was reached."
    return None
