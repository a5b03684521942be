"""What may be said about a subscriber, and how it is tidied on the way in."""

from typing import Annotated, Any

import phonenumbers
from pydantic import AfterValidator, BeforeValidator, Field

from rumbo.engine.model import Json, Model, Name, Zone, example
from rumbo.engine.phones import spellings
from rumbo.engine.subscriber import Locale, Tags, clean_email, merge, retag
from rumbo.errors import Invalid


def clean_phone(number: str, country: str | None = None) -> str:
    """The number in E.164. Without a country it must be written internationally."""
    try:
        parsed = phonenumbers.parse(number, country)
    except phonenumbers.NumberParseException:
        raise ValueError("Write the number with + and its country code.") from None
    if parsed.country_code == 52:
        # WhatsApp still shows the 1 that Mexican mobile numbers have lost.
        parsed.national_number = int(spellings(f"+52{parsed.national_number}")[0][3:])
    reason = phonenumbers.is_possible_number_with_reason(parsed)
    if reason != phonenumbers.ValidationResult.IS_POSSIBLE:
        raise ValueError("This number has too many or too few digits for its country.")
    return phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.E164)


def _blank_is_missing(value: Any) -> Any:
    return None if isinstance(value, str) and not value.strip() else value


_Blankable = BeforeValidator(_blank_is_missing)
Email = Annotated[str, Field(max_length=320), AfterValidator(clean_email)]
Phone = Annotated[str, Field(max_length=50), AfterValidator(clean_phone)]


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
