"""Roles are sets of permissions: four built in, and any that a project adds."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import get_args

from rumbo.db.runtime import Tx
from rumbo.web.permissions import PERMISSIONS, Level, permission

BUILT_IN = {
    "owner": "Everything, and names other owners.",
    "admin": "Also manages connectors, keys, members and settings.",
    "editor": "Also edits, publishes and runs workflows and templates.",
    "viewer": "Sees workflows, people and what was sent, and changes nothing.",
}
_LEVELS = get_args(Level)

OWNING = permission("owners:manage", "Name and remove owners", "owner", "console")
READING = permission("members:read", "See members and roles", "member")
MANAGING = permission("members:manage", "Invite members, and change them and roles", "admin")

Roles = Mapping[str, Iterable[str]]


@cache
def permissions_at(level: str) -> frozenset[str]:
    reached = _LEVELS[: _LEVELS.index(level) + 1]
    return frozenset(name for name, one in PERMISSIONS.items() if one.role in reached)


def permissions_of(names: Iterable[str], own_roles: Roles) -> frozenset[str]:
    """Of someone with these roles, whether they apply to the console or to the API."""
    held = set(permissions_at("member"))
    for name in names:
        held.update(permissions_at(name) if name in BUILT_IN else own_roles.get(name, ()))
    return frozenset(held & PERMISSIONS.keys())


async def load_own_roles(tx: Tx) -> dict[str, list[str]]:
    rows = await tx.fetch(
        "SELECT name, permissions FROM roles WHERE project_id = current_project() ORDER BY name"
    )
    return {row["name"]: row["permissions"] for row in rows}


async def role_names(tx: Tx) -> list[str]:
    return [*BUILT_IN, *await load_own_roles(tx)]


def spelled_as_known(name: str, known: Iterable[str]) -> str:
    """`Admin` means the role `admin`, not a second one."""
    return next((other for other in known if other.casefold() == name.casefold()), name)
