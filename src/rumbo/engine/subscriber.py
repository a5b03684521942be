"""The rules for changing a subscriber, which the API and the actions share."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Self

import orjson
from email_validator import validate_email
from email_validator.rfc_constants import CASE_INSENSITIVE_MAILBOX_NAMES
from pydantic import AfterValidator, Field, model_validator

from rumbo.engine.model import Json, Model, Name, example

STORED_FIELDS = (
    *("external_id", "email", "phone", "name", "timezone", "locale"),
    *("attributes", "tags"),
)
MAX_TAGS = 1_000
MAX_ATTRIBUTE_BYTES = 100_000

_PLAIN_EMAIL = re.compile(r"([\w+-]+(?:\.[\w+-]+)*)@([\w.-]+)", re.ASCII)
_SHORT_EMAIL = 64
_LONGEST_EMAIL = 254

Tags = Annotated[list[Name], Field(max_length=MAX_TAGS, json_schema_extra={"x-widget": "tags"})]


class TagChange(Model):
    model_config = example({"add": ["vip"], "remove": ["trial"]})

    add: Tags = Field(default_factory=list)
    remove: Tags = Field(default_factory=list)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for tag in set(self.add) & set(self.remove):
            raise ValueError(f"The tag '{tag}' is both added and removed.")
        return self


@dataclass(frozen=True, slots=True)
class SubscriberChanged:
    """An effect. Both sides are the `subscriber` of the context; a new one has no `before`."""

    before: Json | None
    after: Json
    depth: int = 0
    """How many workflows in a row have led to it."""


def merge(stored: Json, changes: Json) -> Json:
    """Changes win key by key, and null deletes."""
    merged = {key: value for key, value in {**stored, **changes}.items() if value is not None}
    if len(orjson.dumps(merged)) > MAX_ATTRIBUTE_BYTES:
        raise ValueError(f"Together they may take at most {MAX_ATTRIBUTE_BYTES:,} bytes.")
    return merged


def retag(tags: list[str], add: list[str], remove: list[str]) -> list[str]:
    changed = sorted({*tags, *add}.difference(remove))
    if len(changed) > MAX_TAGS:
        raise ValueError(f"A subscriber has at most {MAX_TAGS:,} tags.")
    return changed


def clean_email(address: str) -> str:
    """Raises a ValueError that says what is wrong with the address."""
    # The library's check would dominate an import, where most addresses share a few domains.
    if plain := _PLAIN_EMAIL.fullmatch(address):
        mailbox, domain = plain.groups()
        if len(address) < _SHORT_EMAIL and mailbox.lower() not in CASE_INSENSITIVE_MAILBOX_NAMES:
            return mailbox + _at_domain(domain)
    return _validated(address.strip())


@lru_cache(maxsize=10_000)
def _at_domain(domain: str) -> str:
    return _validated(f"a@{domain}")[1:]


def _validated(address: str) -> str:
    # The library looks at the length last, and its other checks take quadratic time.
    if len(address) > _LONGEST_EMAIL:
        raise ValueError(f"An email address has at most {_LONGEST_EMAIL} characters.")
    return validate_email(address, check_deliverability=False, test_environment=True).normalized


def _locale(tag: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3}", tag.strip()):
        raise ValueError("Write the locale as a language tag, such as es or pt-BR.")
    language, *rest = re.split("[-_]", tag.strip())
    return "-".join([language.lower(), *(p.upper() if len(p) == 2 else p for p in rest)])


Locale = Annotated[str, AfterValidator(_locale)]
