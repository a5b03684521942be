"""Text in a spreadsheet's cell: keeping it text on the way out, and reading it on the way in."""

import re
from typing import Any

import orjson

# What a spreadsheet would run as a formula, or change by taking it for a number.
_NOT_LEFT_ALONE = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r\n]|(?:0\d+|\d{12,}|\d+[eE]\d+)$)")
_AS_FORMULA = re.compile(r'="([^"]*)"')
_SPREADSHEET_ERROR = re.compile(
    r"#(?:N/[AD]|¡?(?:REF|VALUE|VALOR|DIV/0|NUM|NULL|NULO)!|¿?(?:NAME|NOMBRE)\?|#{3,})"
)
_GARBLED = re.compile(
    "[\0\ufffd]"
    # UTF-8 that was once read as Windows-1252.
    "|Ã[\x80-\xbf‘“š‰]|Â[¡¿°ºª]|â€"
    # The encodings of MS-DOS and old Macs, and other alphabets, read in the same way.
    "|[a-z][‚¡¢£¤¥‡„][a-z]|[a-z]{2}[‚Ž¢]\\B|[a-z]{2}Ž\\b|[À-ÿ]{5}"
)
_POWER_OF_TEN = re.compile(r"\+?\d(?:[.,]\d+)?[eE]\+\d+")

# Cells that start with anything else need no second look, unless they hold more than ASCII.
MARKS = "'=#"


def as_text(value: Any) -> str:
    return value if type(value) is str else "" if value is None else orjson.dumps(value).decode()


def write_cell(value: Any) -> str:
    if type(value) is str and _NOT_LEFT_ALONE.match(value):
        return f"'{value}"
    return as_text(value)


def read_cell(text: str) -> str:
    """Raises a ValueError if what it held has been lost."""
    if _GARBLED.search(text):
        raise ValueError("It has damaged characters. Save the original file as CSV UTF-8.")
    if _SPREADSHEET_ERROR.fullmatch(text):
        raise ValueError(f"It holds the spreadsheet error {text}.")
    if text.startswith("'") and _NOT_LEFT_ALONE.match(text, 1):
        return text[1:]
    return found[1] if (found := _AS_FORMULA.fullmatch(text)) else text


def may_be_rounded(text: str) -> bool:
    return "+" in text[1:] and bool(_POWER_OF_TEN.fullmatch(text))


def with_all_digits(text: str) -> str:
    if may_be_rounded(text):
        raise ValueError(
            "A spreadsheet has rounded it and lost digits. Enter it again in a column of text."
        )
    return text
