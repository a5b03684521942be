"""The ways in which WhatsApp, other systems and people spell one number or address.

phonenumbers is imported where it is used, as it would slow the start of every command.
"""

import re
from functools import cache
from importlib.resources import files

# Country, the digit that comes and goes, and the rest. In Brazil a number that begins with 2 to 5
# is a landline, which never had the ninth digit.
_OPTIONAL_DIGITS = (
    (re.compile(r"(\+52)1?(\d{10})"), "1"),
    (re.compile(r"(\+54)9?(\d{10})"), "9"),
    (re.compile(r"(\+55\d\d)9?([6-9]\d{7})"), "9"),
)


def spellings(phone: str) -> list[str]:
    """Of a number in E.164. All spellings give the same list, which starts with today's form."""
    for pattern, digit in _OPTIONAL_DIGITS:
        if found := pattern.fullmatch(phone):
            short, long = found[1] + found[2], found[1] + digit + found[2]
            return [short, long] if phone.startswith("+52") else [long, short]
    return [phone]


def phones_in(text: str, country: str | None) -> set[str]:
    """The numbers in a field that people type into, such as "5555-0101 / 5555-0102"."""
    import phonenumbers

    found = set()
    for part in re.split(r"[,;/|]", text):
        digits = re.sub(r"\D", "", part)
        # As a number of the country, or else as an international one that lacks its plus.
        for candidate in (part, spellings(f"+{digits}")[0]):
            try:
                number = phonenumbers.parse(candidate, country)
            except phonenumbers.NumberParseException:
                continue
            reason = phonenumbers.is_possible_number_with_reason(number)
            if reason == phonenumbers.ValidationResult.IS_POSSIBLE:
                found.add(phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164))
                break
    return {spellings(phone)[0] for phone in found}


def emails_in(text: str) -> set[str]:
    return {part for part in re.split(r"[\s,;<>]+", text.lower()) if "@" in part}


def country_of_phone(phone: str) -> str | None:
    import phonenumbers

    code = phonenumbers.parse(phone).country_code
    return phonenumbers.region_code_for_country_code(code) if code else None


@cache
def country_of_zone(zone: str | None) -> str | None:
    def table(name: str) -> list[list[str]]:
        lines = files("tzdata.zoneinfo").joinpath(name).read_text("utf-8").splitlines()
        return [line.split() for line in lines if not line.startswith("#")]

    countries = {name: country for country, _, name, *_ in table("zone.tab")}
    # Browsers still report old names, such as Asia/Calcutta.
    renamed = {row[2]: row[1] for row in table("tzdata.zi") if row[0] == "L"}
    return countries.get(zone or "") or countries.get(renamed.get(zone or "", ""))
