import secrets

import pytest


@pytest.fixture
def address():
    """Throttling and salts go by address, and all tests share one database."""
    return f"ana-{secrets.token_hex(4)}@example.com"
