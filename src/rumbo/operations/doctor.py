"""Checks of an installation. They change nothing."""

import shutil
import time
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from yarl import URL

from rumbo.db.connection import Direct
from rumbo.db.keyring import master_key, unwrap
from rumbo.errors import SetupError
from rumbo.operations.metrics import SILENT_SECONDS, read_backlog, worker_silence
from rumbo.operations.sessions import (
    direct_access,
    has_schema,
    seeing_all,
    tables_without_policies,
)
from rumbo.settings import Settings

Level = Literal["ok", "warning", "failure"]

_LATE_SECONDS = 900
_LITTLE_DISK = 2**30
_CLOCKS_APART = 5


class Finding(NamedTuple):
    level: Level
    check: str
    detail: str


def _found(check: str, fine: object, good: str, bad: str, level: Level = "failure") -> Finding:
    return Finding("ok", check, good) if fine else Finding(level, check, bad)


async def examine(settings: Settings, embedded: bool) -> list[Finding]:
    async with seeing_all(await direct_access(settings)) as db:
        findings = [finding async for finding in _postgres(db)]
        if embedded:
            findings += _data_folder(settings)
        if not await has_schema(db):
            return [*findings, Finding("warning", "schema", "It is empty. Run: rumbo serve")]
        findings.append(schema := await _schema(db))
        if schema.level == "ok":
            findings += [finding async for finding in _safety(db, settings)]
            findings += [finding async for finding in _work(db)]
    return findings


async def _postgres(db: Direct) -> AsyncIterator[Finding]:
    release = await db.fetchval("SHOW server_version")
    is_standby = await db.fetchval("SELECT pg_is_in_recovery()")
    yield _found("database", not is_standby, f"PostgreSQL {release}.", "It is a read-only standby.")
    off = await db.fetchval(
        "SELECT string_agg(name, ', ') FROM pg_settings WHERE setting = 'off'"
        " AND name IN ('fsync', 'synchronous_commit', 'full_page_writes', 'autovacuum')"
    )
    yield _found(
        "durability",
        not off,
        "Commits reach the disk, and autovacuum runs.",
        f"Switch on: {off}. A crash can lose accepted work, or tables swell.",
    )
    used, allowed = await db.fetchrow(
        "SELECT sum(numbackends), current_setting('max_connections')::int FROM pg_stat_database"
    ) or (0, 0)
    in_use = f"{used} of {allowed} are in use."
    advice = f"{in_use} Raise max_connections, or lower RUMBO_POOL_SIZE."
    yield _found("connections", used < allowed * 0.8, in_use, advice, "warning")
    apart = await db.fetchval("SELECT extract(epoch FROM clock_timestamp())::float8") - time.time()
    yield _found(
        "clock",
        abs(apart) < _CLOCKS_APART,
        "This machine and the database agree.",
        f"This machine and the database are {abs(apart):.0f} s apart.",
        "warning",
    )


def _data_folder(settings: Settings) -> Iterator[Finding]:
    free = shutil.disk_usage(settings.data_dir).free
    room = f"{free / 2**30:.1f} GB are free in {settings.data_dir}."
    yield _found("disk", free > _LITTLE_DISK, room, f"Only {room}")
    key = settings.data_dir / "master.key"
    if key.exists() and key.stat().st_mode & 0o077:
        yield Finding("warning", "master key", f"Others can read it. Run: chmod 600 {key}")


async def _schema(db: Direct) -> Finding:
    # Imported here, as it is large and every worker loads this module.
    from alembic.script import ScriptDirectory

    from rumbo.db import migrate

    scripts = ScriptDirectory(Path(migrate.__file__).with_name("migrations"))
    revision = await db.fetchval("SELECT version_num FROM alembic_version")
    if revision == scripts.get_current_head():
        return Finding("ok", "schema", f"It is current ({revision}).")
    if revision in (script.revision for script in scripts.walk_revisions()):
        return Finding("warning", "schema", "It is behind. The next start migrates it.")
    return Finding("failure", "schema", "A newer Rumbo has written it. Upgrade this one.")


async def _safety(db: Direct, settings: Settings) -> AsyncIterator[Finding]:
    unguarded = await tables_without_policies(db)
    yield _found(
        "tenancy",
        not unguarded,
        "Row-level security binds every project's tables.",
        f"The row-level security of {', '.join(unguarded)} is not as Rumbo set it.",
    )
    try:
        if wrapped := await db.fetchval("SELECT wrapped FROM keyring"):
            unwrap(wrapped, master_key(settings))
        yield Finding("ok", "master key", "It opens the stored secrets.")
    except SetupError as error:
        yield Finding("failure", "master key", str(error))
    url = settings.public_url or await db.fetchval("SELECT max(url) FROM served_address")
    yield _found(
        "public address",
        url and URL(url).scheme == "https",
        f"Links in messages lead to {url}.",
        f"Links lead to {url or 'this machine'}. Set RUMBO_PUBLIC_URL to an https address.",
        "warning",
    )


async def _work(db: Direct) -> AsyncIterator[Finding]:
    yield _found(
        "workers",
        await worker_silence(db) < SILENT_SECONDS,
        "One has shown itself within the last minute.",
        "None has shown itself for a minute, so nothing is sent. Run: rumbo serve",
        "warning",
    )
    late = [lane for lane in await read_backlog(db) if lane["age"] > _LATE_SECONDS]
    behind = [f"{one['pool']} of {one['project_id']} ({one['age'] // 60:.0f} min)" for one in late]
    yield _found(
        "backlog",
        not late,
        "Nothing has been due for 15 minutes.",
        f"Furthest behind: {', '.join(behind[:5])}.",
        "warning",
    )
    broken = await db.fetchval("""
        SELECT string_agg(name, ', ') FROM (
            SELECT c.key || ' of ' || p.id AS name
            FROM connectors c JOIN projects p ON p.id = c.project_id
            WHERE c.status = 'broken' LIMIT 5
        ) some_of_them
    """)
    yield _found("connectors", not broken, "None is broken.", f"Broken: {broken}.", "warning")
