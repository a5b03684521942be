"""Changing members and roles: nobody grants more than they hold, and the last owner stays."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Annotated

from pydantic import AfterValidator, Field

from rumbo.audience.profiles import Email, Phone
from rumbo.db.runtime import Tx
from rumbo.engine.members import Member
from rumbo.engine.model import Model, Name, example
from rumbo.errors import Conflict, Forbidden, NotFound, did_you_mean
from rumbo.members.links import withdraw_links
from rumbo.members.members import MEMBER_COLUMNS, find_member, member_changed
from rumbo.members.roles import (
    BUILT_IN,
    load_own_roles,
    permissions_at,
    permissions_of,
    spelled_as_known,
)
from rumbo.projects.keys import scopes_under
from rumbo.web.callers import Caller
from rumbo.web.permissions import PERMISSIONS

Address = Annotated[Email, AfterValidator(str.lower)]


class MemberChange(Model):
    """Changes only the fields that it carries."""

    model_config = example({"name": "Ana Ruiz", "roles": ["editor", "manager"]})

    name: Name | None = None
    phone: Phone | None = None
    roles: list[Name] | None = Field(None, max_length=50)
    """Replaces the list. A role that does not exist is created, with no permissions."""
    active: bool | None = None
    """A deactivated member cannot sign in, and is given no more work."""


async def take_turns(tx: Tx) -> None:
    """Two owners who remove each other at once would each see the other stay."""
    await tx.execute("SELECT pg_advisory_xact_lock(hashtext('members ' || current_project()))")


async def _owners(tx: Tx) -> dict[int, bool]:
    """Whether each active owner has joined, by id."""
    rows = await tx.fetch(
        "SELECT id, password_hash IS NOT NULL AS joined FROM members"
        " WHERE project_id = current_project() AND active AND 'owner' = ANY(roles)"
    )
    return {row["id"]: row["joined"] for row in rows}


async def check_holds(tx: Tx, caller: Caller, wanted: Iterable[str], refusal: str) -> None:
    held = caller.grantable | permissions_at("member")
    if caller.actor.type == "key" and held >= scopes_under("secret"):
        # A secret key is an administrator. It also stands in until an owner has joined.
        held |= permissions_at("admin" if any((await _owners(tx)).values()) else "owner")
    if beyond := sorted((set(wanted) & PERMISSIONS.keys()) - held):
        more = f" and {len(beyond) - 5} more" if len(beyond) > 5 else ""
        raise Forbidden(f"{refusal}: {', '.join(beyond[:5])}{more}.")


async def check_outranks(tx: Tx, caller: Caller, member: Member) -> None:
    theirs = permissions_of(member.roles, await load_own_roles(tx))
    await check_holds(tx, caller, theirs, f"{member.name} holds permissions that you do not")


async def save_member(
    tx: Tx, caller: Caller, email: str, change: MemberChange
) -> tuple[Member, list[str]]:
    """The member, and warnings."""
    await take_turns(tx)
    before = None
    with suppress(NotFound):
        before = await find_member(tx, email)
    member = before or Member(0, email, email.partition("@")[0], None, None, [], active=True)
    if before:
        await check_outranks(tx, caller, before)
    member = replace(member, **change.model_dump(exclude_none=True))
    if "phone" in change.model_fields_set:
        member = replace(member, phone=change.phone)

    own_roles = await load_own_roles(tx)
    known = [*BUILT_IN, *own_roles]
    roles = list(dict.fromkeys(spelled_as_known(r, [*known, *member.roles]) for r in member.roles))
    granted = permissions_of(roles, own_roles)
    await check_holds(tx, caller, granted, "You cannot grant what you do not hold")
    if not (member.active and "owner" in roles):
        await _check_an_owner_stays(tx, member)

    new_roles = [role for role in roles if role not in known]
    await tx.execute("INSERT INTO roles (name) SELECT unnest($1::text[])", new_roles)
    [row] = await tx.fetch(
        f"""
        INSERT INTO members AS m (email, name, phone, roles, active) VALUES ($1, $2, $3, $4, $5)
        ON CONFLICT (email, project_id) DO UPDATE SET name = $2, phone = $3, roles = $4, active = $5
        RETURNING {MEMBER_COLUMNS}
        """,
        *(email, member.name, member.phone, roles, member.active),
    )
    saved = Member(*row)
    if not saved.active:
        await withdraw_links(tx, saved.id)
    await member_changed(tx, before, saved)
    return saved, [
        f"The role '{role}' is new, and has no permissions yet.{did_you_mean(role, known)}"
        for role in new_roles
    ]


async def _check_an_owner_stays(tx: Tx, leaving: Member) -> None:
    owners = await _owners(tx)
    if leaving.id not in owners:
        return
    has_joined = owners.pop(leaving.id)
    if not (any(owners.values()) if has_joined else owners):
        raise Conflict("The last owner stays. Another must join first.")
