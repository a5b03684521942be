import re
from pathlib import Path

import asyncpg
import pytest

import rumbo

NOT_OF_A_PROJECT = {
    "access_links",
    "alembic_version",
    "allowed_hosts",
    "attempts",
    "counters",
    "heartbeat",
    "keyring",
    "password_salts",
    "served_address",
    "sessions",
    "pgqueuer",
    "pgqueuer_log",
    "pgqueuer_schedules",
    "pgqueuer_statistics",
}
ACROSS_PROJECTS = {
    "projects/system.py",
    "work/sweep.py",
    "members/accounts.py",
    "imports/importing.py",
    "runs/counts.py",
    "runs/executions.py",
    "delivery/leases.py",
    "billing/operator_routes.py",
    "hosting/alerts.py",
    "site/status.py",
    "retention/passes.py",
    "operations/metrics.py",
    "delivery/totals.py",
}
SAMPLES = {
    "uuid": "gen_random_uuid()",
    "boolean": "false",
    "json": "'{}'",
    "jsonb": "'{}'",
    "ARRAY": "'{}'",
    "bytea": "gen_random_uuid()::text::bytea",
    "text": "gen_random_uuid()::text",
    "interval": "'0'",
    "date": "current_date",
    "timestamp with time zone": "now()",
}


async def insert_for(tx, table, owner, project_id):
    """A statement that puts a row in any table, from what the catalogue says of its columns."""
    columns = await tx.fetch(
        "SELECT column_name, data_type FROM information_schema.columns WHERE table_name = $1"
        " AND table_schema = 'public' AND is_nullable = 'NO' AND column_default IS NULL"
        " AND is_identity = 'NO' AND is_generated = 'NEVER'",
        table,
    )
    values = {f'"{name}"': SAMPLES.get(kind, "-1") for name, kind in columns}
    values[f'"{owner}"'] = f"'{project_id}'"
    return f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join(values.values())})"


async def test_one_project_can_neither_read_nor_write_anothers_rows(runtime, new_project):
    ours, theirs = (await new_project()).project.id, (await new_project()).project.id
    async with runtime.transaction(ours) as tx:
        exempt = "SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user"
        assert await tx.fetchval(exempt) is False
        catalogue = await tx.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        tables = {name for (name,) in catalogue} - NOT_OF_A_PROJECT
        assert {"projects", "runs", "deliveries"} < tables
        await tx.execute("SAVEPOINT start")

        for table in sorted(tables):
            owner = "id" if table == "projects" else "project_id"
            rows = f"{table} WHERE {owner} = '{theirs}'"
            insert = await insert_for(tx, table, owner, theirs)
            await tx.execute(f"SET LOCAL rumbo.project = '{theirs}'")
            if not await tx.fetchval(f"SELECT count(*) FROM {rows}"):
                await tx.execute(insert)
            assert await tx.fetchval(f"SELECT count(*) FROM {rows}") > 0

            await tx.execute("SAVEPOINT filled")
            with pytest.raises(asyncpg.InsufficientPrivilegeError):
                await tx.execute(f"UPDATE {table} SET {owner} = '{ours}'")
            for viewer in (ours, ""):
                await tx.execute(f"ROLLBACK TO filled; SET LOCAL rumbo.project = '{viewer}'")
                assert await tx.fetchval(f"SELECT count(*) FROM {rows}") == 0, table
                update = f"UPDATE {table} SET {owner} = {owner} WHERE {owner} = '{theirs}'"
                assert await tx.execute(update) == "UPDATE 0"
                assert await tx.execute(f"DELETE FROM {rows}") == "DELETE 0"
                with pytest.raises(asyncpg.InsufficientPrivilegeError):
                    await tx.execute(insert)
            await tx.execute("ROLLBACK TO start")


def test_only_the_listed_modules_look_across_projects():
    source = Path(rumbo.__file__).parent
    users = {
        str(file.relative_to(source))
        for file in source.rglob("*.py")
        if re.search(r"\.(across_projects|visiting)\(", file.read_text())
    }
    assert users == ACROSS_PROJECTS
