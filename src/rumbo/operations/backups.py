"""A backup is a zip file: a manifest, and each table in the binary form of COPY.

It needs no `pg_dump`, which under forced row-level security fails or silently sees no rows.
"""

import zlib
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO, cast
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import asyncpg
from pydantic import BaseModel, ValidationError

from rumbo.db.connection import Direct
from rumbo.db.keyring import master_key, store_keys, unwrap
from rumbo.errors import SetupError
from rumbo.operations.files import replacing
from rumbo.operations.sessions import (
    direct_access,
    insist_on_being_alone,
    insist_on_data,
    seeing_all,
    tables_without_policies,
)
from rumbo.settings import Settings

_MANIFEST = "manifest.json"
# Jobs are only hints, which the sweep gives again. The keyring travels in the manifest.
_TABLES = """
SELECT relname, relforcerowsecurity, ARRAY(
    SELECT attname::text FROM pg_attribute
    WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY 1
)
FROM pg_class c
WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r'
  AND relname NOT LIKE 'pgqueuer%' AND relname NOT IN ('alembic_version', 'keyring', 'heartbeat')
ORDER BY 1
"""
_SEQUENCES = """
SELECT sequencename, last_value FROM pg_sequences
WHERE schemaname = current_schema() AND sequencename NOT LIKE 'pgqueuer%' AND last_value IS NOT NULL
"""
_REVISION = "SELECT version_num FROM alembic_version"


class SavedTable(BaseModel):
    columns: list[str]
    rows: int


class Manifest(BaseModel):
    rumbo: str
    revision: str
    made_at: datetime
    tables: dict[str, SavedTable]
    sequences: dict[str, int]
    wrapped_keys: str
    keys: list[str] | None
    """Only if the backup is to open without the master key."""

    @property
    def summary(self) -> str:
        rows = sum(table.rows for table in self.tables.values())
        return (
            f"{rows:,} rows in {len(self.tables)} tables, as of {self.made_at:%F %T} UTC"
            f" (projects: {self.tables['projects'].rows:,})"
        )


async def back_up(settings: Settings, path: Path, with_key: bool) -> Manifest:
    """One snapshot, so Rumbo can go on working meanwhile."""
    async with (
        seeing_all(await direct_access(settings)) as db,
        db.transaction(isolation="repeatable_read", readonly=True),
    ):
        await insist_on_data(db)
        if blind := await tables_without_policies(db):
            raise SetupError(
                f"The row-level security of {', '.join(blind)} is not as Rumbo set it, "
                "so a backup could miss rows."
            )
        wrapped = await db.fetchval("SELECT wrapped FROM keyring")
        keys = unwrap(wrapped, master_key(settings))
        try:
            with replacing(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as zip:
                manifest = Manifest(
                    rumbo=version("rumbo"),
                    revision=await db.fetchval(_REVISION),
                    made_at=await db.fetchval("SELECT now()"),
                    tables={
                        name: await _save(db, zip, name, columns)
                        for name, _, columns in await db.fetch(_TABLES)
                    },
                    sequences={row[0]: row[1] for row in await db.fetch(_SEQUENCES)},
                    wrapped_keys=wrapped.decode(),
                    keys=keys if with_key else None,
                )
                zip.writestr(_MANIFEST, manifest.model_dump_json(indent=1))
        except OSError as error:
            raise SetupError(f"Cannot write {path}: {error.strerror}") from None
    return manifest


async def _save(db: Direct, zip: ZipFile, table: str, columns: list[str]) -> SavedTable:
    with cast(BinaryIO, zip.open(table, "w", force_zip64=True)) as part:
        status = await db.copy_from_table(table, columns=columns, output=part, format="binary")
    rows = int(status.split()[1])
    await _verify(db, table, rows)
    return SavedTable(columns=columns, rows=rows)


async def _verify(db: Direct, table: str, rows: int) -> None:
    if (found := await db.fetchval(f'SELECT count(*) FROM "{table}"')) != rows:
        raise SetupError(f"The backup has {rows:,} rows of {table}, and the database {found:,}.")


async def restore(settings: Settings, path: Path) -> Manifest:
    """All or nothing, and only into a database that has no project."""
    try:
        with ZipFile(path) as zip:
            manifest = Manifest.model_validate_json(zip.read(_MANIFEST))
            await _restore(settings, zip, manifest)
    except (BadZipFile, zlib.error, KeyError, ValidationError, asyncpg.DataError):
        raise SetupError(f"{path} is damaged, or is not a backup of Rumbo.") from None
    return manifest


async def _restore(settings: Settings, zip: ZipFile, manifest: Manifest) -> None:
    # Imported here, as it is large and every worker loads this module.
    from rumbo.db.migrate import migrate

    master = master_key(settings)
    keys = manifest.keys or unwrap(manifest.wrapped_keys.encode(), master, of="backup")
    access = await direct_access(settings)
    async with seeing_all(access) as db:
        await insist_on_being_alone(db, "a restore needs the database to itself")
        await migrate(access)
        async with db.transaction():
            if await db.fetchval("SELECT EXISTS (SELECT FROM projects)"):
                raise SetupError("This database has projects. Restore into an empty one.")
            tables = await db.fetch(_TABLES)
            saved = {name: table.columns for name, table in manifest.tables.items()}
            schema = await db.fetchval(_REVISION), {name: columns for name, _, columns in tables}
            if schema != (manifest.revision, saved):
                raise SetupError(
                    f"Rumbo {manifest.rumbo} made this backup, with other tables. "
                    "Restore it with that version, and upgrade afterwards."
                )
            for name, is_forced, _ in tables:
                await _load(db, zip, name, manifest.tables[name], is_forced)
            await db.executemany("SELECT setval($1::text, $2)", manifest.sequences.items())
            # The jobs that these flags stood for were not saved.
            await db.execute(
                "UPDATE lanes SET waiting_since = NULL WHERE waiting_since IS NOT NULL"
            )
            await store_keys(db, keys, master)
        await db.execute(f"ANALYZE {', '.join(name for name, *_ in tables)}")


async def _load(db: Direct, zip: ZipFile, name: str, table: SavedTable, is_forced: bool) -> None:
    """COPY refuses to write under row-level security. Nobody else sees it lifted."""
    await db.execute(f'TRUNCATE "{name}"; ALTER TABLE "{name}" NO FORCE ROW LEVEL SECURITY')
    with cast(BinaryIO, zip.open(name)) as part:
        await db.copy_to_table(name, source=part, columns=table.columns, format="binary")
    if is_forced:
        await db.execute(f'ALTER TABLE "{name}" FORCE ROW LEVEL SECURITY')
    await _verify(db, name, table.rows)
