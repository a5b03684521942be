"""The members whom a request names."""

from rumbo.db.runtime import Tx
from rumbo.engine.members import Member
from rumbo.engine.project import Catalog
from rumbo.engine.tasks import (
    Assignee,
)
from rumbo.errors import Forbidden, Invalid, NotFound
from rumbo.members.members import acting_member, find_member, members_by_role
from rumbo.tasks.deciding import Decider


async def _named(tx: Tx, field: str, email: str) -> Member:
    try:
        return await find_member(tx, email)
    except NotFound as unknown:
        raise Invalid.at(field, unknown.detail) from None


async def decider_for(tx: Tx, email: str | None = None) -> Decider:
    """The caller or, for a key, the member whom it says it acts as."""
    member = await acting_member(tx)
    if member and email and email.lower() != member.email:
        raise Forbidden("Only a key can act as another member.")
    if member is None and email:
        member = await _named(tx, "member", email)
    return Decider.of(member) if member else Decider(tx.actor.name, tx.actor.name)


async def check_people(tx: Tx, body: Assignee) -> Catalog:
    """Refuses a member who is not there, and returns the roles that the warnings look at."""
    for field in ("assigned_member", "escalate_to_member"):
        email = getattr(body, field, None)
        if email and not (await _named(tx, field, email)).active:
            raise Invalid.at(field, f"{email} has been deactivated.")
    names_a_role = body.assigned_role or getattr(body, "escalate_to_role", None)
    return {"role": await members_by_role(tx, set())} if names_a_role else {}
