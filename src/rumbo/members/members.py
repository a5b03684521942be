"""Finding members. None is ever deleted, as tasks and history go on naming them."""

from dataclasses import fields

from rumbo.db.runtime import Tx
from rumbo.engine.members import Member
from rumbo.hooks import Hook
from rumbo.members.roles import role_names
from rumbo.workflows.versions import catalog_source

MEMBER_COLUMNS = ", ".join(f"m.{field.name}" for field in fields(Member))
_SELECT = f"SELECT {MEMBER_COLUMNS} FROM members m WHERE project_id = current_project()"

member_changed: Hook[[Tx, Member | None, Member], None] = Hook()
"""Gets the member before, unless they are new, and after."""


async def load_members(tx: Tx) -> list[Member]:
    """The active ones, oldest first."""
    return [Member(*row) for row in await tx.fetch(f"{_SELECT} AND active ORDER BY id")]


async def members_of_role(tx: Tx, role: str) -> list[Member]:
    return [member for member in await load_members(tx) if role in member.roles]


async def find_member(tx: Tx, email: str) -> Member:
    query = f"{_SELECT} AND email = $1"
    return Member(*await tx.one(f"member '{email}'", query, email.strip().lower()))


async def member_by_id(tx: Tx, member_id: int) -> Member | None:
    row = await tx.fetchrow(f"{_SELECT} AND id = $1", member_id)
    return Member(*row) if row else None


async def acting_member(tx: Tx) -> Member | None:
    """None when a key or the system acts."""
    if tx.actor.type == "member" and tx.actor.id:
        return await member_by_id(tx, int(tx.actor.id))
    return None


@catalog_source("member")
async def _by_id_and_email(tx: Tx, _keys: set[str]) -> dict[str, Member]:
    return {key: one for one in await load_members(tx) for key in (str(one.id), one.email)}


@catalog_source("role")
async def members_by_role(tx: Tx, _keys: set[str]) -> dict[str, list[Member]]:
    members = await load_members(tx)
    return {role: [one for one in members if role in one.roles] for role in await role_names(tx)}
