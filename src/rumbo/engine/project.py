"""What the engine knows of the world outside a run."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Literal, Self
from uuid import UUID

from pydantic import AfterValidator, Field, model_validator

from rumbo.engine.calendar import Period, TimeOfDay
from rumbo.engine.model import Json, Model
from rumbo.engine.plans import Plan

PersonalChannel = Literal["email", "push", "sms", "whatsapp"]


def _known_country(code: str) -> str:
    from phonenumbers import SUPPORTED_REGIONS

    if code.strip().upper() not in SUPPORTED_REGIONS:
        raise ValueError("Write the country's two-letter ISO code, such as GT or ES.")
    return code.strip().upper()


Country = Annotated[str, AfterValidator(_known_country)]


class QuietHours(Model):
    start: TimeOfDay
    end: TimeOfDay
    channels: list[PersonalChannel] | None = Field(None, min_length=1)
    """By default, all of them."""

    @model_validator(mode="after")
    def _leaves_time_to_send(self) -> Self:
        if self.start == self.end:
            raise ValueError("Quiet hours cannot start and end at the same time.")
        return self


class FrequencyCap(Period):
    channel: PersonalChannel
    limit: int = Field(ge=1, le=10_000)
    """The most messages that one person gets in any stretch of this length."""


class TaskTemplate(Model):
    """An approved template with one variable, for the task's title, and one quick-reply button."""

    name: str = Field(pattern=r"^[a-z0-9_]+$", max_length=512)
    language: str = Field(min_length=2, max_length=15)


class ProjectSettings(Model):
    max_delay_days: int = Field(30, ge=1, le=3660)
    """The longest delay or timeout that a workflow may publish."""
    retention_days: int = Field(180, ge=7, le=36_500)
    """Finished runs, messages and events are removed after this long. Live work never is."""
    whatsapp_task_template: TaskTemplate | None = None
    """Without one, WhatsApp delivers a task only to members who wrote in the last 24 hours."""
    country: Country | None = None
    """Where national phone numbers are from, such as GT. By default, the time zone's country."""
    quiet_hours: QuietHours | None = None
    """Marketing messages are held during these hours, in each person's own time zone."""
    frequency_caps: list[FrequencyCap] = Field(default_factory=list, max_length=20)
    """Marketing messages beyond a cap are skipped."""
    email_tracking: bool = False
    """Count opens and clicks of marketing email. Its links then pass through Rumbo."""
    language: Literal["en", "es"] = "en"
    """Of the unsubscribe link, for people who have no locale of their own."""


@dataclass(frozen=True, slots=True)
class Project:
    id: UUID
    name: str
    timezone: str | None
    is_test: bool
    settings: ProjectSettings
    uses: frozenset[str] = frozenset()
    """What it has ever used, so that hot paths can pass over the rest without a query."""
    plan: Plan | None = None


@dataclass(frozen=True, slots=True)
class Actor:
    """Who caused something."""

    type: Literal["key", "member", "system"]
    id: str | None
    name: str

    def as_json(self) -> Json:
        return {"type": self.type, "id": self.id, "name": self.name}


SYSTEM = Actor("system", None, "system")

# The things that workflows name, by kind and then by key: catalog["connector"]["crm"].
Catalog = dict[str, dict[str, Any]]


@dataclass(frozen=True, slots=True)
class World:
    project: Project
    now: datetime
    catalog: Catalog = field(default_factory=dict)
