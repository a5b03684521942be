"""Reading the calls of Segment's tracking API."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal, Self

import orjson
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic.alias_generators import to_camel

from rumbo.audience.events import Event
from rumbo.audience.phones import clean_phone
from rumbo.audience.profiles import Profile
from rumbo.engine.model import Json, Name
from rumbo.errors import Fault, Invalid, faults_of
from rumbo.web.bodies import check_storable

_FIELDS = ("email", "phone", "name", "timezone", "locale")
_VIEWS = {"page": "Page Viewed", "screen": "Screen Viewed"}
# Less than this is the time that the request took, not a wrong clock.
_WRONG_CLOCK = timedelta(minutes=1)

_Id = Annotated[Name | None, BeforeValidator(lambda value: None if value == "" else value)]
Timestamp = Annotated[
    datetime, AfterValidator(lambda at: at if at.tzinfo else at.replace(tzinfo=UTC))
]


class Call(BaseModel):
    """Fields that Rumbo has no use for, such as `context`, are passed over."""

    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)

    type: Literal["identify", "track", "alias", "page", "screen", "group"]
    message_id: Annotated[str, Field(max_length=1_000)] | None = None
    user_id: _Id = None
    anonymous_id: _Id = None
    previous_id: _Id = None
    timestamp: Timestamp | None = None
    event: Name | None = None
    name: str | None = None
    properties: dict[str, Any] | None = None
    traits: dict[str, Any] | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.user_id and not self.anonymous_id:
            raise ValueError("A call needs a userId or an anonymousId.")
        if self.type == "alias" and not (self.user_id and self.previous_id):
            raise ValueError("An alias needs a previousId and a userId.")
        if self.type == "track" and not self.event:
            raise ValueError("A track call needs an event.")
        return self

    @property
    def subject(self) -> str:
        return self.user_id or self.anonymous_id or ""

    @property
    def former_id(self) -> str | None:
        """The other id that it says belongs to its subject."""
        former = self.previous_id if self.type == "alias" else self.anonymous_id
        return former if self.type != "group" and former != self.subject else None


def read_call(item: Any) -> Call:
    """Raises `Invalid`."""
    try:
        # First, since a refusal could not even name a field that holds such a character.
        orjson.dumps(item)
    except orjson.JSONEncodeError as error:
        raise Invalid.at("", f"It cannot be stored: {error}.") from None
    check_storable(item)
    try:
        return Call.model_validate(item)
    except ValidationError as error:
        raise Invalid.of(faults_of(error.errors())) from None


def clock_error(sent_at: datetime | None, now: datetime) -> timedelta:
    """What to add to the sender's timestamps. Phones have wrong clocks, and test projects too."""
    error = now - sent_at if sent_at else timedelta()
    return error if abs(error) > _WRONG_CLOCK else timedelta()


def event_of(call: Call, correction: timedelta) -> Event | None:
    """Raises `Invalid`."""
    name, data = call.event if call.type == "track" else _VIEWS.get(call.type), call.properties
    if name is None:
        return None
    if call.type in _VIEWS and call.name:
        data = {"name": call.name, **(data or {})}
    try:
        occurred_at = call.timestamp and call.timestamp + correction
        return Event(name=name, subscriber=call.subject, data=data or {}, occurred_at=occurred_at)
    except OverflowError:
        raise Invalid.at("timestamp", "It is out of range.") from None
    except ValidationError as error:
        [fault, *_] = faults_of(error.errors())
        path = "timestamp" if fault.path == "occurred_at" else "properties"
        raise Invalid.at(path, fault.message) from None


def profile_of(call: Call, country: str | None) -> tuple[Profile, list[Fault]]:
    """A trait that cannot be read is left out and reported, and the others are kept."""
    traits = dict(call.traits or {})
    fields: Json = {name: traits.pop(name) for name in _FIELDS if name in traits}
    fields["attributes"] = traits
    faults = []
    if type(phone := fields.get("phone")) in (str, int) and str(phone).strip():
        try:
            fields["phone"] = clean_phone(str(phone), country)
        except ValueError as error:
            faults.append(Fault(path="traits.phone", message=str(error)))
            del fields["phone"]
    try:
        return Profile.model_validate(fields), faults
    except ValidationError as error:
        for one in error.errors():
            field, *name = map(str, one["loc"])
            if field == "attributes":
                traits.pop(name[0], None)
            else:
                fields.pop(field, None)
        faults += faults_of(error.errors(), "traits")
        return Profile.model_validate(fields), faults
