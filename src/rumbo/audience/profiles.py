"""What may be said about a subscriber, and how it is tidied on the way in."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from rumbo.engine.model import Json, Model, Name, Zone, example
from rumbo.engine.subscriber import Locale, Tags, clean_email, merge, retag
from rumbo.errors import Invalid


def _blank_is_missing(value: Any) -> Any:
    return None if isinstance(value, str) and not value.strip() else value


def _clean_phone(number: str) -> str:
    # Most scenarios have no phone, and start sooner without the library.
    from rumbo.audience.phones import clean_phone

    return clean_phone(number)


_Blankable = BeforeValidator(_blank_is_missing)
Email = Annotated[str, Field(max_length=320), AfterValidator(clean_email)]
Phone = Annotated[str, Field(max_length=50), AfterValidator(_clean_phone)]


class Profile(Model):
    """Changes only the fields that it carries. Null clears one."""

    model_config = example(
        {"email": "ana@example.com", "name": "Ana", "attributes": {"plan": "pro"}}
    )

    email: Annotated[Email | None, _Blankable] = None
    phone: Annotated[Phone | None, _Blankable] = None
    name: Annotated[Annotated[str, Field(max_length=500)] | None, _Blankable] = None
    timezone: Annotated[Zone | None, _Blankable] = None
    locale: Annotated[Locale | None, _Blankable] = None
    tags: Tags | None = None
    """Replaces the list."""
    attributes: dict[Name, Any] | None = None
    """Merged by key; null deletes one."""

    @property
    def sets_an_address(self) -> bool:
        return not self.model_fields_set.isdisjoint(("email", "phone"))

    def applied_to(self, subscriber: Json) -> Json:
        changed = {**subscriber, **{name: getattr(self, name) for name in self.model_fields_set}}
        if "tags" in self.model_fields_set:
            changed["tags"] = retag([], self.tags or [], [])
        if "attributes" in self.model_fields_set:
            try:
                changed["attributes"] = merge(subscriber["attributes"], self.attributes or {})
            except ValueError as error:
                raise Invalid.at("attributes", str(error)) from None
        return changed


class NamedProfile(Profile):
    model_config = example({"external_id": "cust-41", "email": "ana@example.com"})

    external_id: Name
