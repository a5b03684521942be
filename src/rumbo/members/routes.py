from datetime import datetime
from typing import Annotated, Literal

from fastapi import Request

from rumbo.db.runtime import Tx
from rumbo.members.granting import Address, MemberChange, save_member
from rumbo.members.members import find_member
from rumbo.members.roles import MANAGING, READING
from rumbo.web.access import caller_of, requires
from rumbo.web.paging import Answer, Page, Paging
from rumbo.web.routing import api_router

router = api_router("Members")

Reading = Annotated[Tx, requires(READING)]
Managing = Annotated[Tx, requires(MANAGING)]


class MemberInfo(Answer):
    id: int
    """What actions call an employee's id."""
    email: str
    name: str
    phone: str | None
    roles: list[str]
    active: bool
    status: Literal["added", "invited", "joined", "deactivated"]
    """Anyone active can be given work. To sign in they must have joined."""
    created_at: datetime


class SavedMember(MemberInfo):
    warnings: list[str]


_SELECT = """
SELECT m.*, CASE WHEN NOT active THEN 'deactivated' WHEN password_hash IS NOT NULL THEN 'joined'
                 WHEN invited_at IS NOT NULL THEN 'invited' ELSE 'added' END AS status
FROM members m
"""


@router.get("/members")
async def list_members(
    tx: Reading, paging: Paging, role: str | None = None, active: bool | None = None
) -> Page[MemberInfo]:
    filters = {"{0} = ANY(m.roles)": role, "m.active = {0}": active}
    rows, cursor = await paging.fetch(tx, _SELECT, filters, "m", newest_first=False)
    return Page(items=[MemberInfo(**row) for row in rows], next=cursor)


@router.get("/members/{email}")
async def get_member(tx: Reading, email: Address) -> MemberInfo:
    [row] = await tx.fetch(f"{_SELECT} WHERE id = $1", (await find_member(tx, email)).id)
    return MemberInfo(**row)


@router.put("/members/{email}", name="save_member")
async def put_member(
    request: Request, tx: Managing, email: Address, change: MemberChange
) -> SavedMember:
    """Adds or changes a member. It sends nothing: to let them sign in, invite them."""
    _, warnings = await save_member(tx, caller_of(request), email, change)
    return SavedMember(**vars(await get_member(tx, email)), warnings=warnings)


@router.delete("/members/{email}", status_code=204)
async def deactivate_member(request: Request, tx: Managing, email: Address) -> None:
    """They can no longer sign in or be given work. What they did keeps their name."""
    await find_member(tx, email)
    await save_member(tx, caller_of(request), email, MemberChange(active=False))
