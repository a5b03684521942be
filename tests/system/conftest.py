import secrets

import asyncpg
import pytest
from pydantic import SecretStr


@pytest.fixture
async def empty_database(settings):
    """Settings for a database of its own, in which real workers see no other test's projects."""
    url, name = settings.database_url.get_secret_value(), f"own_{secrets.token_hex(4)}"
    admin = await asyncpg.connect(url)
    await admin.execute(f"CREATE DATABASE {name}")
    own_url = SecretStr(url.replace("/postgres?", f"/{name}?"))
    yield settings.model_copy(update={"database_url": own_url})
    await admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
    await admin.close()
