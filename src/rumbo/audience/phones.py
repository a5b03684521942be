"""Phone numbers as people write them, and the country in which national ones are read."""

import re
from functools import cache

import phonenumbers

from rumbo.engine.phones import country_of_zone, spellings
from rumbo.engine.project import Project

_PUNCTUATION = str.maketrans("", "", " -.()")


def clean_phone(number: str, country: str | None = None) -> str:
    """The number in E.164. Without a country it must be written internationally."""
    return _plain(number.translate(_PUNCTUATION), country) or parse_phone(number, country)


def parse_phone(number: str, country: str | None) -> str:
    try:
        parsed = phonenumbers.parse(number, country)
    except phonenumbers.NumberParseException:
        if country:
            raise ValueError("This is not a phone number.") from None
        raise ValueError("Write the number with + and its country code.") from None
    if parsed.country_code == 52:
        # WhatsApp still shows the 1 that Mexican mobile numbers have lost.
        parsed.national_number = int(spellings(f"+52{parsed.national_number}")[0][3:])
    reason = phonenumbers.is_possible_number_with_reason(parsed)
    if reason != phonenumbers.ValidationResult.IS_POSSIBLE:
        raise ValueError("This number has too many or too few digits for its country.")
    return phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.E164)


def _plain(digits: str, country: str | None) -> str | None:
    """Most numbers have no prefix to interpret, and a full parse would dominate an import."""
    if digits.startswith("+"):
        for end in (2, 3, 4):
            if main_country := _main_countries().get(digits[1:end]):
                return digits if _plain_form(main_country)[1].fullmatch(digits, end) else None
    elif country:
        code, form = _plain_form(country)
        if form.fullmatch(digits) and not digits.startswith(code):
            return f"+{code}{digits}"
    return None


@cache
def _main_countries() -> dict[str, str]:
    codes = phonenumbers.COUNTRY_CODE_TO_REGION_CODE.items()
    return {str(code): main for code, (main, *_) in codes if main in phonenumbers.SUPPORTED_REGIONS}


@cache
def _plain_form(country: str) -> tuple[str, re.Pattern[str]]:
    """Its calling code, and its national numbers of a right length that start with no prefix."""
    own = phonenumbers.PhoneMetadata.metadata_for_region(country)
    assert own
    main = phonenumbers.PhoneMetadata.metadata_for_region(_main_countries()[str(own.country_code)])
    assert main and main.general_desc
    prefixes = filter(None, ("0", own.international_prefix, own.national_prefix_for_parsing))
    lengths = (f"[0-9]{{{length}}}" for length in main.general_desc.possible_length)
    return str(own.country_code), re.compile(f"(?!{'|'.join(prefixes)})(?:{'|'.join(lengths)})")


def country_of(project: Project) -> str | None:
    country = project.settings.country or country_of_zone(project.timezone)
    return country if country in phonenumbers.SUPPORTED_REGIONS else None
