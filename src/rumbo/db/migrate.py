"""Brings a database to the current schema. Any number of processes may do so at once."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, NullPool
from sqlalchemy.ext.asyncio import create_async_engine

from rumbo.db.connection import ALL_PROJECTS, Access, Direct
from rumbo.db.waking import queue
from rumbo.errors import SetupError

T = TypeVar("T")

_LOCK = 0x72756D626F

# A connection that has had the setting before reads it as '', not as null.
_CURRENT_PROJECT = """
CREATE OR REPLACE FUNCTION current_project() RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
RETURN nullif(current_setting('rumbo.project', true), '')::uuid
"""
# Receivers drop a delivery whose id they have seen. Counting on from the time in microseconds,
# neither a second installation nor a restored backup repeats one.
_FRESH_DELIVERY_IDS = """
SELECT setval(ids, now_us)
FROM pg_get_serial_sequence(to_regclass('deliveries')::text, 'id') ids,
     LATERAL (SELECT (extract(epoch FROM clock_timestamp()) * 1e6)::bigint AS now_us) clock
WHERE nextval(ids) < now_us - 1e6
"""
_UNSECURED = """
SELECT quote_ident(c.relname), a.attname
FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
WHERE c.relnamespace = current_schema()::regnamespace AND c.relkind = 'r'
  AND a.attname = CASE c.relname WHEN 'projects' THEN 'id' ELSE 'project_id' END
  AND NOT c.relforcerowsecurity
"""
# As subqueries, the settings are read once per statement instead of once per row.
_SECURE = (
    "ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
    # Statistics would say that a project which is newer than they are has no rows.
    "ALTER TABLE {table} ALTER COLUMN {column} SET STATISTICS 0",
    "CREATE POLICY own_project ON {table} USING ({column} = (SELECT current_project()))",
    "CREATE POLICY all_projects ON {table}"
    " USING ((SELECT current_setting('rumbo.all_projects', true) = 'on'))",
)


async def migrate(access: Access) -> None:
    db = await access.connect()
    try:
        await db.execute("SET lock_timeout = 0")
        await db.execute("SELECT pg_advisory_lock($1)", _LOCK)
        await db.execute(_CURRENT_PROJECT)
        await with_alembic(access, _upgrade)
        await _install_queue(db)
        await db.execute(_FRESH_DELIVERY_IDS)
    finally:
        await db.close()


async def with_alembic(access: Access, work: Callable[[Config], T]) -> T:
    """Runs Alembic commands in one transaction that sees every project, as backfills must."""

    def run(connection: Connection) -> T:
        connection.exec_driver_sql(ALL_PROJECTS)
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(__file__).with_name("migrations")))
        return work(config)

    engine = create_async_engine(
        "postgresql+asyncpg://", async_creator=access.connect, poolclass=NullPool
    )
    async with engine.begin() as connection:
        return await connection.run_sync(run)


def _upgrade(config: Config) -> None:
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise SetupError(f"A newer Rumbo has written this database. {error}") from None
    connection: Connection = config.attributes["connection"]
    for table, column in connection.exec_driver_sql(_UNSECURED).all():
        for statement in _SECURE:
            connection.exec_driver_sql(statement.format(table=table, column=column))


async def _install_queue(db: Direct) -> None:
    jobs = queue(db)
    if await jobs.schema_is_installed():
        await jobs.upgrade()
    else:
        await jobs.install()
