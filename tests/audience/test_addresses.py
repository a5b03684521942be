"""The quick paths for plain addresses give what the libraries would."""

import random

import phonenumbers
import pytest
from email_validator import validate_email

from rumbo.audience.phones import clean_phone, country_of, parse_phone
from rumbo.engine.project import Project, ProjectSettings
from rumbo.engine.subscriber import clean_email


def outcome(clean, *given):
    try:
        return clean(*given)
    except ValueError:
        return None


def test_phones():
    chance = random.Random(1)
    for country in sorted(phonenumbers.SUPPORTED_REGIONS):
        code = phonenumbers.country_code_for_region(country)
        for _ in range(150):
            digits = "".join(chance.choices("0123456789", k=chance.randint(4, 12)))
            number = chance.choice(["", "", f"+{code}", f"+{code} ", f"({code}) ", "+"]) + digits
            assert outcome(clean_phone, number, country) == outcome(parse_phone, number, country)


def test_emails():
    def by_library(address):
        checked = validate_email(address, check_deliverability=False, test_environment=True)
        return checked.normalized

    chance = random.Random(1)
    pieces = ["a", "B", "7", ".", "+", "-", "_", "'", "é", "Info", "@", "x" * 60]
    domains = ["Example.COM", "a.b.example", "bad..com", "x", "ñu.es", "-a.com", "y." * 110 + "com"]
    for _ in range(4_000):
        address = (
            f"{''.join(chance.choices(pieces, k=chance.randint(0, 4)))}@{chance.choice(domains)}"
        )
        assert outcome(clean_email, address) == outcome(by_library, address), address


@pytest.mark.parametrize(
    ("zone", "chosen", "country"),
    [
        ("America/Guatemala", None, "GT"),
        ("Asia/Calcutta", None, "IN"),
        ("UTC", None, None),
        ("UTC", "mx", "MX"),
    ],
)
def test_the_country_is_the_zones_unless_chosen(zone, chosen, country):
    assert country_of(Project(None, "", zone, True, ProjectSettings(country=chosen))) == country
