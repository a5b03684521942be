"""A lone session, for commands that must neither migrate nor need the master key to connect."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from rumbo.db.connection import Access, Direct
from rumbo.errors import SetupError
from rumbo.settings import Settings


async def direct_access(settings: Settings) -> Access:
    url = settings.direct_database_url or settings.database_url
    assert url
    return await Access.of(url.get_secret_value())


@asynccontextmanager
async def seeing_all(access: Access) -> AsyncIterator[Direct]:
    db = await access.connect()
    try:
        await db.execute(
            "SET rumbo.all_projects = 'on'; SET idle_in_transaction_session_timeout = 0"
        )
        yield db
    finally:
        await db.close()


async def has_schema(db: Direct) -> bool:
    return bool(await db.fetchval("SELECT to_regclass('keyring') IS NOT NULL"))


async def insist_on_data(db: Direct) -> None:
    if not await has_schema(db):
        raise SetupError(
            "Rumbo has never used this database. Check RUMBO_DATA_DIR or RUMBO_DATABASE_URL."
        )


async def insist_on_being_alone(db: Direct, why: str) -> None:
    """Each server and worker keeps a pool of connections open."""
    if await db.fetchval(
        "SELECT count(*) FROM pg_stat_activity"
        " WHERE datname = current_database() AND application_name = 'rumbo'"
    ):
        raise SetupError(f"Stop Rumbo first, on every machine, and any pooler: {why}.")


async def tables_without_policies(db: Direct) -> list[str]:
    """Such a table shows too much to a project, or nothing at all to a backup."""
    rows = await db.fetch("""
        SELECT relname FROM pg_class c
        WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r'
          AND (relname = 'projects' OR relrowsecurity OR EXISTS (
              SELECT FROM pg_attribute WHERE attrelid = c.oid AND attname = 'project_id'))
          AND NOT (relrowsecurity AND relforcerowsecurity AND '{all_projects,own_project}'
                   = ARRAY(SELECT polname FROM pg_policy WHERE polrelid = c.oid ORDER BY 1))
        ORDER BY 1
    """)
    return [name for (name,) in rows]
