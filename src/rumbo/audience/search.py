"""Finding subscribers by part of a name, an email, a phone or an external id."""

import re
import unicodedata
from collections import defaultdict
from functools import cache

_MOST_WORDS = 6

# The database may know the case of ASCII letters only, so other names are matched by a pattern.
_MATCHES = """(
    strpos(s.email_key, ({0}::text[])[1]) > 0
    OR strpos(lower(s.external_id), ({0}::text[])[1]) > 0
    OR strpos(s.phone, ({0}::text[])[1]) > 0
    OR CASE WHEN octet_length(s.name) = length(s.name)
            THEN strpos(lower(s.name COLLATE "C"), ({0}::text[])[2]) > 0
            ELSE s.name ~ ({0}::text[])[3] END
    OR s.external_id = ({0}::text[])[4]
)"""


def _plain(letter: str) -> str:
    base, *marks = list(unicodedata.normalize("NFD", letter))
    return (base if all(map(unicodedata.combining, marks)) else letter).lower()


@cache
def _spellings() -> dict[str, str]:
    """Each plain letter of the Latin, Greek and Cyrillic scripts, with its cases and accents."""
    found: dict[str, str] = defaultdict(str)
    for letter in filter(str.isalpha, map(chr, range(0x2000))):
        found[_plain(letter)] += letter
    return dict(found)


def _pattern(plain: str) -> str:
    letters = (f"[{_spellings()[c]}]" if c in _spellings() else re.escape(c) for c in plain)
    return "[\u0300-\u036f]*".join(letters)


def search_filters(search: str | None) -> dict[str, object]:
    """Filters on `s` for `Window.fetch`: each word must be somewhere, in any case or accent."""
    text = unicodedata.normalize("NFC", search or "").strip()
    words = text.split()[:_MOST_WORDS]
    # A phone as people write it: +502 5555-0101.
    if re.fullmatch(r"\+?[\d\s().-]+", text) and len(digits := re.sub(r"\D", "", text)) > 3:
        return {f"({_MATCHES} OR strpos(s.phone, ({{0}}::text[])[5]) > 0)": [*_forms(text), digits]}
    return {f"{_MATCHES} /* {n} */": _forms(word) for n, word in enumerate(words)}


def _forms(word: str) -> list[str]:
    plain = "".join(map(_plain, word))
    return [word.lower(), plain, _pattern(plain), word]
