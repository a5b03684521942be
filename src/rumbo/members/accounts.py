"""All that looks at one person's memberships across projects."""

from uuid import UUID

from rumbo.db.runtime import Row, Runtime
from rumbo.members.sessions import Account

DEMO_EMAIL = "demo@example.com"
# No password hashes to text that starts like this.
LINK_ONLY = "link:"

_ITS_OWN = "m.email = $1 AND m.password_hash = $2"


async def memberships(runtime: Runtime, account: Account) -> list[Row]:
    """The active ones, oldest first."""
    async with runtime.across_projects() as db:
        return await db.fetch(
            "SELECT m.*, p.name AS project_name, p.timezone, p.is_test"
            " FROM members m JOIN projects p ON p.id = m.project_id"
            f" WHERE {_ITS_OWN} AND m.active ORDER BY m.id",
            *(account.email, account.password_hash),
        )


async def change_profile(
    runtime: Runtime, account: Account, name: str | None, locale: str | None
) -> None:
    async with runtime.across_projects() as db:
        await db.execute(
            "UPDATE members m SET name = coalesce($3, name), locale = coalesce($4, locale)"
            f" WHERE {_ITS_OWN}",
            *(account.email, account.password_hash, name, locale),
        )


async def change_password(runtime: Runtime, old: Account, new: Account) -> None:
    """Ends all of the account's sessions, and the links that would reset it."""
    async with runtime.across_projects() as db:
        await db.execute(
            f"""
            WITH changed AS (UPDATE members m SET password_hash = $3 WHERE {_ITS_OWN} RETURNING id),
                 ended AS (DELETE FROM sessions m WHERE {_ITS_OWN})
            DELETE FROM access_links WHERE member_id IN (SELECT id FROM changed)
            """,
            *(old.email, old.password_hash, new.password_hash),
        )


async def end_emptied_sessions(runtime: Runtime, email: str) -> None:
    """Those that open nothing any more would come back to life with the old password."""
    async with runtime.across_projects() as db:
        await db.execute(
            "DELETE FROM sessions s WHERE email = $1 AND NOT EXISTS"
            " (SELECT FROM members WHERE email = s.email AND password_hash = s.password_hash)",
            email,
        )


async def projects_of_address(runtime: Runtime, email: str) -> list[UUID]:
    """Where it has joined or been invited, whatever the password."""
    async with runtime.across_projects() as db:
        rows = await db.fetch(
            "SELECT project_id FROM members WHERE email = $1 AND active"
            " AND (password_hash IS NOT NULL OR invited_at IS NOT NULL) ORDER BY id",
            email,
        )
    return [project_id for (project_id,) in rows]


async def ownerless_projects(runtime: Runtime) -> dict[UUID, str]:
    """The names of those that no owner has joined."""
    async with runtime.across_projects() as db:
        rows = await db.fetch("""
            SELECT id, name FROM projects p WHERE NOT EXISTS (
                SELECT FROM members WHERE project_id = p.id AND active
                  AND 'owner' = ANY(roles) AND password_hash IS NOT NULL
            ) ORDER BY created_at
        """)
    return {row["id"]: row["name"] for row in rows}


async def anyone_has_a_password(runtime: Runtime) -> bool:
    async with runtime.across_projects() as db:
        query = "SELECT true FROM members WHERE NOT starts_with(password_hash, $1) LIMIT 1"
        return bool(await db.fetchval(query, LINK_ONLY))


async def find_demo_project(runtime: Runtime) -> UUID | None:
    async with runtime.across_projects() as db:
        project_id: UUID | None = await db.fetchval(
            "SELECT project_id FROM members WHERE email = $1 AND starts_with(password_hash, $2)"
            " AND active ORDER BY id LIMIT 1",
            *(DEMO_EMAIL, LINK_ONLY),
        )
    return project_id
