from collections import Counter

from fastapi import Request
from pydantic import Field

from rumbo.engine.model import Model, Name, example
from rumbo.errors import Conflict, Invalid, NotFound, did_you_mean
from rumbo.members.granting import check_holds, take_turns
from rumbo.members.members import load_members
from rumbo.members.roles import (
    BUILT_IN,
    OWNING,
    load_own_roles,
    permissions_at,
    spelled_as_known,
)
from rumbo.members.routes import Managing, Reading
from rumbo.web.access import caller_of
from rumbo.web.paging import Answer, Page
from rumbo.web.permissions import PERMISSIONS, Permission
from rumbo.web.routing import api_router

router = api_router("Roles")


class RoleDefinition(Model):
    model_config = example({"description": "Writes emails", "permissions": ["workflows:read"]})

    description: str = Field("", max_length=500)
    permissions: list[str] = Field(default_factory=list, max_length=500)


class Role(Answer):
    name: str
    description: str
    permissions: list[str]
    built_in: bool
    members: int
    """How many active members have it."""


@router.get("/permissions")
async def list_permissions(_tx: Reading) -> Page[Permission]:
    return Page(items=[PERMISSIONS[name] for name in sorted(PERMISSIONS)])


@router.get("/roles")
async def list_roles(tx: Reading) -> Page[Role]:
    holders = Counter(role for member in await load_members(tx) for role in member.roles)
    own = await tx.fetch(
        "SELECT name, description, permissions FROM roles"
        " WHERE project_id = current_project() ORDER BY name"
    )
    built_in = [(name, text, permissions_at(name)) for name, text in BUILT_IN.items()]
    roles = [
        Role(
            name=name,
            description=description,
            permissions=sorted(permissions),
            built_in=name in BUILT_IN,
            members=holders[name],
        )
        for name, description, permissions in (*built_in, *map(tuple, own))
    ]
    return Page(items=roles)


async def _own_role(request: Request, tx: Managing, name: str) -> str:
    """Its name as it is stored, once the caller is known to be free to change it."""
    await take_turns(tx)
    own_roles = await load_own_roles(tx)
    name = spelled_as_known(name, [*BUILT_IN, *own_roles])
    if name in BUILT_IN:
        raise Conflict(f"The role '{name}' is built in, and cannot be changed.")
    refusal = "This role has permissions that you do not hold"
    await check_holds(tx, caller_of(request), own_roles.get(name, ()), refusal)
    return name


@router.put("/roles/{name}")
async def save_role(request: Request, tx: Managing, name: Name, role: RoleDefinition) -> Role:
    name = await _own_role(request, tx, name)
    for position, one in enumerate(role.permissions):
        if one not in PERMISSIONS:
            message = f"There is no permission '{one}'.{did_you_mean(one, PERMISSIONS)}"
            raise Invalid.at(f"permissions.{position}", message)
        if one == OWNING.name:
            raise Invalid.at(f"permissions.{position}", f"Only owners hold {one}.")
    refusal = "You cannot grant what you do not hold"
    await check_holds(tx, caller_of(request), role.permissions, refusal)
    await tx.execute(
        "INSERT INTO roles (name, description, permissions) VALUES ($1, $2, $3)"
        " ON CONFLICT (project_id, name) DO UPDATE SET description = $2, permissions = $3",
        *(name, role.description, sorted(set(role.permissions))),
    )
    return next(one for one in (await list_roles(tx)).items if one.name == name)


@router.delete("/roles/{name}", status_code=204)
async def delete_role(request: Request, tx: Managing, name: Name) -> None:
    """Only a role that no active member has."""
    name = await _own_role(request, tx, name)
    if holders := [member.name for member in await load_members(tx) if name in member.roles]:
        raise Conflict(f"Take this role from its members first: {', '.join(holders[:10])}.")
    own = "project_id = current_project()"
    if not await tx.fetchval(f"DELETE FROM roles WHERE {own} AND name = $1 RETURNING true", name):
        raise NotFound(f"There is no role '{name}'.")
    await tx.execute(f"UPDATE members SET roles = array_remove(roles, $1) WHERE {own}", name)
