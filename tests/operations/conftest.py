import uuid

import asyncpg
import pytest
from pydantic import SecretStr


@pytest.fixture
def outside_database(settings):
    """Makes settings for an empty database whose owner is no superuser."""

    async def create(key="the first master key"):
        url, name = settings.database_url.get_secret_value(), f"owner_{uuid.uuid4().hex}"
        admin = await asyncpg.connect(url)
        await admin.execute(f"CREATE ROLE {name} LOGIN")
        await admin.execute(f"CREATE DATABASE {name} OWNER {name}")
        await admin.close()
        own = SecretStr(url.replace("rumbo@/postgres", f"{name}@/{name}"))
        return settings.model_copy(update={"database_url": own, "secret_key": SecretStr(key)})

    return create
