"""How filters read text as a number, as an instant or without accents, in Python and in SQL."""

import re
import sys
import unicodedata
from collections.abc import Callable
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from typing import Any

# Passes a value of an SQL type as a parameter, and returns the SQL that stands for it.
Bind = Callable[[object, str], str]

_NUMBER = re.compile(r"-?[0-9]{1,30}(?:[.][0-9]{1,30})?")
# It takes only dates that exist, since a failed cast would fail a whole query.
_DAY = (
    "(?:[0-9]{4}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])"
    "|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)"
    "|(?:[0-9]{2}(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)-02-29)"
)
_TIME = "[T ](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.][0-9]{1,30})?)?"
_OFFSET = "(?:Z|[+-](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?)"
_INSTANT = re.compile(f"{_DAY}(?:{_TIME}{_OFFSET}?)?")
_ACCENTS = re.compile("[\u0300-\u036f]")


def as_number(value: Any) -> Decimal | None:
    """Numbers often arrive as text, from forms and spreadsheets."""
    if type(value) in (int, float) or (type(value) is str and _NUMBER.fullmatch(value)):
        return Decimal(str(value))
    return None


def as_number_sql(text: str) -> str:
    return f"CASE WHEN {text} ~ '^{_NUMBER.pattern}$' THEN ({text})::numeric END"


def as_instant(value: Any) -> datetime | None:
    """An RFC 3339 instant or date. One with no offset is in UTC."""
    if type(value) is not str or not _INSTANT.fullmatch(value) or value.startswith("0000"):
        return None
    instant = datetime.fromisoformat(value)
    return instant if instant.tzinfo else instant.replace(tzinfo=UTC)


def as_instant_sql(text: str) -> str:
    # Python cuts off what is finer than a microsecond, and PostgreSQL would round it.
    cut = f"regexp_replace({text}, '([.][0-9]{{6}})[0-9]+', '\\1')"
    return (
        f"CASE WHEN {text} ~ '^{_INSTANT.pattern}$' AND {text} NOT LIKE '0000%'"
        f" THEN (CASE WHEN length({text}) < 27 THEN {text} ELSE {cut} END)::timestamptz END"
    )


def fold(text: str) -> str:
    """Text without case or accents."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text)).lower().replace("ς", "σ")


def fold_sql(text: str, sought: str, bind: Bind) -> str:
    """Folded as far as matters for finding `sought`, which is folded, whatever the locale."""
    bare = f"regexp_replace(normalize({text}, NFD), '{_ACCENTS.pattern}', '', 'g')"
    if not sought.isascii():
        letters = {other: letter for other, letter in _other_cases().items() if letter in sought}
        others, plain = bind("".join(letters), "text"), bind("".join(letters.values()), "text")
        bare = f"translate({bare}, {others}, {plain})"
    is_ascii = f"octet_length({text}) = length({text})"
    return f'lower(CASE WHEN {is_ascii} THEN {text} ELSE {bare} END COLLATE "C")'


@cache
def _other_cases() -> dict[str, str]:
    letters = filter(lambda letter: letter.lower() != letter, map(chr, range(sys.maxunicode)))
    return {letter: fold(letter) for letter in (*letters, "ς") if len(fold(letter)) == 1}
