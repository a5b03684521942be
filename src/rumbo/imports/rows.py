"""What one row of a file says about a person."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache, partial

from pydantic import ValidationError

from rumbo.audience.phones import clean_phone
from rumbo.audience.profiles import Profile
from rumbo.consent.opt_outs import CHANNELS
from rumbo.engine.model import Json
from rumbo.engine.scalars import as_number
from rumbo.engine.subscriber import clean_email, merge, retag
from rumbo.errors import faults_of
from rumbo.imports.cells import MARKS, as_text, read_cell, with_all_digits
from rumbo.imports.columns import ATTRIBUTE, squeezed
from rumbo.imports.files import Record
from rumbo.imports.formats import Format, is_date, read_as
from rumbo.imports.options import ImportOptions

OptOut = tuple[str | None, str | None]
"""A channel and a topic, where None is all of them."""

_YES = {"1", "true", "yes", "y", "x", "si", "s", "verdadero"}
_NO = {"0", "false", "no", "n", "falso"}
_IN = {"subscribed", "optedin", "active", "suscrito", "suscrita", "activo", "activa", "alta"}
_OUT = {
    *("unsubscribed", "optedout", "optout", "blocklisted"),
    *("notsubscribed", "nonsubscribed", "neversubscribed"),
    *("desuscrito", "desuscrita", "nosuscrito", "baja", "debaja", "dadodebaja", "dadadebaja"),
}
# Other products export consent in a column that may as well mean something else.
_STATUSES = {"status", "estado", "email_status", "subscription_status", "estado_de_suscripcion"}
_NOTHING = {"null", "none", "n/a", "n/d", "na", "nan", "-", "\\n", "undefined"}
_TOTALS = re.compile(r"(?:grand |sub|gran )?total(?:s|es| general)?:?|\W+", re.IGNORECASE)
_LIST = re.compile(r"\s*[,;|\n]\s*")
_LANGUAGES = {"english": "en", "ingles": "en", "spanish": "es", "espanol": "es"}


@dataclass(slots=True)
class Person:
    row: int
    fields: dict[str, str] = field(default_factory=dict)
    attributes: dict[str, str | bool] = field(default_factory=dict)
    tags: tuple[str, ...] = ()
    opt_outs: tuple[OptOut, ...] = ()
    problem: str | None = None
    """Why the row is refused."""

    def applied_to(self, subscriber: Json) -> Json:
        """A blank cell changes nothing, nor does one that only spells the stored value anew."""
        changed = {**subscriber, **self.fields, "external_id": subscriber["external_id"]}
        if (email := subscriber["email"]) and email.lower() == changed["email"].lower():
            changed["email"] = email
        stored: Json = subscriber["attributes"]
        given: Json = self.attributes
        if stored:
            given = {key: _like(stored.get(key), value) for key, value in given.items()}
        try:
            changed["attributes"] = merge(stored, given)
            if self.tags:
                changed["tags"] = retag(subscriber["tags"], list(self.tags), [])
        except ValueError as error:
            self.problem = f"Its tags or attributes do not fit. {error}"
            return subscriber
        return changed


def _like(stored: object, value: str | bool) -> object:
    """A file has no types, so what is stored as a number stays one."""
    if stored is None:
        return value
    if as_text(stored) == value:
        return stored
    if type(stored) in (int, float) and as_number(value) is not None and len(str(value)) < 16:
        return float(value) if "." in str(value) else int(value)
    return value


_Reader = Callable[[Person, str], None]


def values_in(records: Iterable[Record], position: int) -> list[str]:
    """The different things that a column says."""
    cells = {row[position].strip() for _, row in records if type(row) is list and row[position:]}
    return sorted(text for text in cells if text and text.lower() not in _NOTHING)


def read_people(records: Iterable[Record], options: ImportOptions) -> list[Person]:
    mapping = options.mapping
    readers = [
        (position, column, _reader(target, options.formats.get(column, "text"), options.country))
        for position, (column, target) in enumerate(mapping.items())
        if target
    ]
    # A last name is added to the name, wherever its column stands.
    readers.sort(key=lambda reader: mapping[reader[1]] == "last_name")
    width, people = len(mapping), []
    for number, cells in records:
        people.append(person := Person(number))
        if isinstance(cells, str):
            person.problem = cells
            continue
        if len(cells) < width:
            cells = cells + [""] * (width - len(cells))
        elif len(cells) > width and "".join(cells[width:]).strip():
            person.problem = "It has more cells than the header has names. Are quotes missing?"
            continue
        for position, column, read in readers:
            if text := cells[position].strip():
                try:
                    if text[0] in MARKS or not text.isascii() or "\0" in text:
                        text = read_cell(text)
                    if text:
                        read(person, text)
                except ValueError as error:
                    person.problem = person.problem or f"{column}: {error}"
        if len(person.fields) == 1 and width > 1 and _is_a_footer(person):
            person.problem = "It looks like a total or a note, and not a person."
    return people


def _is_a_footer(person: Person) -> bool:
    """What reports put below their table lands in the first column, often that of the ids."""
    id = person.fields.get("external_id", "")
    says_more = person.attributes or person.tags or person.opt_outs
    return bool(_TOTALS.fullmatch(id) or (" " in id and not says_more))


def _reader(target: str, written_as: Format, country: str | None) -> _Reader:
    kind, _, channel = target.partition(".")
    if target.startswith(ATTRIBUTE):
        return partial(_read_attribute, target.removeprefix(ATTRIBUTE).strip(), written_as)
    if kind in ("subscribed", "unsubscribed"):
        return partial(_read_consent, kind == "unsubscribed", channel or None)
    if kind in ("tags", "last_name", "name"):
        return {"tags": _read_tags, "last_name": _read_name, "name": _read_name}[kind]
    cleaners: dict[str, Callable[[str], str]] = {
        "external_id": lambda text: with_all_digits(_at_most(200, text)),
        "email": lambda text: clean_email(_at_most(320, text)),
        "phone": lambda text: _phone(with_all_digits(_at_most(50, text)), country),
        "timezone": partial(_as_in_a_profile, "timezone"),
        "locale": partial(_as_in_a_profile, "locale"),
    }
    clean = cleaners[kind]

    def read(person: Person, text: str) -> None:
        # Taken as an id, a word for nothing would make one person of many.
        if text.lower() not in _NOTHING:
            person.fields[kind] = clean(text)

    return read


def _at_most(length: int, text: str) -> str:
    if len(text) > length:
        raise ValueError(f"It may have at most {length} characters.")
    return text


def _phone(text: str, country: str | None) -> str:
    if "/" in text or "," in text or ";" in text:
        raise ValueError("Give one number in a cell.")
    # A number that passed through a float, where the zero would be read as one more digit.
    return clean_phone(text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text, country)


@lru_cache(maxsize=2_000)
def _as_in_a_profile(name: str, text: str) -> str:
    text = _LANGUAGES.get(squeezed(text), text) if name == "locale" else text
    try:
        return str(getattr(Profile.model_validate({name: text}), name))
    except ValidationError as error:
        raise ValueError(faults_of(error.errors())[0].message) from None


def _read_name(person: Person, text: str) -> None:
    first = person.fields.get("name")
    person.fields["name"] = _at_most(500, f"{first} {text}" if first else text)


def _read_attribute(name: str, written_as: Format, person: Person, text: str) -> None:
    person.attributes[name] = text if written_as == "text" else read_as(written_as, text)
    if name in _STATUSES and squeezed(text) in _OUT:
        person.opt_outs += ((None, None),)


def _read_tags(person: Person, text: str) -> None:
    person.tags += _tags(text)


@lru_cache(maxsize=2_000)
def _tags(text: str) -> tuple[str, ...]:
    return tuple(_at_most(200, tag) for tag in _LIST.split(text) if tag)


def _read_consent(yes_is_out: bool, channel: str | None, person: Person, text: str) -> None:
    person.opt_outs += _opt_outs(yes_is_out, channel, text)


@lru_cache(maxsize=2_000)
def _opt_outs(yes_is_out: bool, channel: str | None, text: str) -> tuple[OptOut, ...]:
    word = squeezed(text)
    out, stays = (_YES, _NO) if yes_is_out else (_NO, _YES)
    if word in stays or word in _IN or text.lower() in _NOTHING:
        return ()
    if word in out or word in _OUT:
        return ((channel, None),)
    if is_date(text):
        return ((channel, None),) if yes_is_out else ()
    listed = [one.partition(":") for one in _LIST.split(text)]
    if yes_is_out and all(name.lower() in CHANNELS for name, _, _ in listed):
        return tuple((name.lower(), _at_most(200, topic) or None) for name, _, topic in listed)
    raise ValueError("Write yes or no.")
