"""Dates, numbers and truth values as a spreadsheet writes them, put as filters can read them."""

import re
from collections.abc import Callable, Collection
from datetime import datetime
from functools import lru_cache, partial
from typing import Literal

from rumbo.engine.scalars import as_instant, as_number
from rumbo.imports.cells import may_be_rounded

Format = Literal["text", "boolean", "day_first", "month_first", "decimal_point", "decimal_comma"]

_TRUTH = {"true": True, "verdadero": True, "false": False, "falso": False}
_MONTHS = {
    name: number
    for names in (
        "jan feb mar apr may jun jul aug sep oct nov dec",
        "ene feb mar abr may jun jul ago sep oct nov dic",
    )
    for number, name in enumerate(names.split(), start=1)
}
_PART = r"(\d{1,4}|[a-z]{3,10})"
_DATE = re.compile(
    rf"{_PART}(?:[/.-]|\.? (?:de )?){_PART}(?:[/.-]|[.,]? (?:de )?)(\d{{1,4}})"
    r"(?:,? (\d\d?):(\d\d)(?::(\d\d))?(?:\s?([ap])\.?\s?m\.?)?)?",
    re.IGNORECASE,
)
_LOCAL_DATE = re.compile(r"\d{1,2}[/.-]\d{1,2}[/.-](?:\d\d){1,2}\b|\d{4}[/.-]\d\d?[/.-]\d\d?\b")
# Groups are never split by plain spaces here, as those of phone and card numbers are.
_NUMBER = r"-?(?:[1-9]\d{{0,2}}(?:[{}\u00a0\u202f]\d{{3}})+|\d+)(?:[{}]\d+)?"
_WITH_POINT, _WITH_COMMA = (re.compile(_NUMBER.format(*marks)) for marks in (",.", ".,"))


@lru_cache(maxsize=10_000)
def _date(day_first: bool, text: str) -> str | None:
    if as_instant(text):
        return text
    if not (found := _DATE.fullmatch(text)):
        return None
    first, second, third, hour, minute, seconds, half = found.groups()
    if len(first) == 4 and first.isdigit():
        year, month, day = first, second, third
    elif second.isalpha() or (day_first and first.isdigit()):
        day, month, year = first, second, third
    else:
        month, day, year = first, second, third
    hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour or 0)
    try:
        day_of = (int(year), _MONTHS.get(month[:3].lower()) or int(month), int(day))
        at = datetime(*day_of, hours, int(minute or 0), int(seconds or 0))  # noqa: DTZ001
    except ValueError:
        return None
    # With two digits, a birthday and an expiry would be in different centuries.
    return None if len(year) < 4 else at.isoformat() if hour else at.date().isoformat()


def _number(form: re.Pattern[str], mark: str, text: str) -> str | None:
    if not form.fullmatch(text):
        return None
    return re.sub(rf"[^\d{mark}-]", "", text).replace(mark, ".")


_READERS: dict[Format, Callable[[str], str | bool | None]] = {
    "boolean": lambda text: _TRUTH.get(text.lower()),
    "day_first": partial(_date, True),
    "month_first": partial(_date, False),
    "decimal_point": partial(_number, _WITH_POINT, "."),
    "decimal_comma": partial(_number, _WITH_COMMA, ","),
}


def is_date(text: str) -> bool:
    return bool(_LOCAL_DATE.match(text) or _date(True, text))


def _advice(text: str) -> str | None:
    """What to say of a value that filters cannot compare as the date or number that it is."""
    if is_date(text) and not as_instant(text):
        return "Its dates stay text. Choose its format, or write them as 2030-12-31."
    if as_number(text) is None and (_WITH_POINT.fullmatch(text) or _WITH_COMMA.fullmatch(text)):
        return "Its numbers stay text. Choose its format, or write them as 1234.5."
    if may_be_rounded(text):
        return "Its numbers such as 1.2E+15 stay text. A spreadsheet may have lost their digits."
    return None


def guess_format(values: Collection[str]) -> tuple[Format | None, str | None]:
    """The one format that fits all of a column's values, or else text and a warning.

    None for a column that needs none.
    """
    if "".join(values).isdigit():
        return None, None
    fitting: dict[tuple[object, ...], Format] = {}
    for name, read in _READERS.items():
        if all(read(value) is not None for value in values):
            fitting.setdefault(tuple(map(read, values)), name)
    if len(fitting) == 1:
        [(results, name)] = fitting.items()
        if results == tuple(values):
            return None, None
        # With no comma, 10.200.100.150 is as likely an address or a document's number.
        if name != "decimal_comma" or any("," in value for value in values):
            return name, None
    if len(fitting) > 1:
        if "day_first" in fitting.values():
            return "text", "Its dates may be day first or month first. Choose its format."
        return "text", "Its numbers may have a decimal comma or a decimal point. Choose its format."
    advice = next(filter(None, map(_advice, values)), None)
    return ("text" if advice else None), advice


def read_as(name: Format, text: str) -> str | bool:
    """A word among dates or numbers is kept. One that is written another way is a ValueError."""
    if (value := _READERS[name](text)) is not None:
        return value
    if _advice(text):
        raise ValueError("It is not in the format of its column.")
    return text
