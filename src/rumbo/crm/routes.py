from datetime import datetime
from typing import Annotated, Any

from rumbo.audience.routes import subscriber_filter
from rumbo.audience.subscribers import find_subscribers, lock_subscribers
from rumbo.crm.standings import (
    SELLER,
    Assignment,
    load_standings,
    record_assignments,
    save_standings,
)
from rumbo.db.runtime import Row, Tx
from rumbo.engine.crm import Level
from rumbo.engine.model import Key, Model, Name, example
from rumbo.errors import Invalid, NotFound
from rumbo.members.members import find_member
from rumbo.web.access import requires
from rumbo.web.paging import Answer, Id, Page, Paging
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router

router = api_router("CRM")

Reading = Annotated[Tx, requires(permission("crm:read", "See leads and their sellers", "viewer"))]
Writing = Annotated[Tx, requires(permission("crm:write", "Assign sellers and groups", "editor"))]
permission("invoices:read", "Start workflows that read invoices", "editor")


class Seller(Answer):
    id: int
    email: str
    name: str
    active: bool


class CrmStanding(Answer):
    subscriber: str
    name: str | None
    phone: str | None
    is_lead: bool
    group: str | None
    seller: Seller | None
    """Their own, or else their group's."""
    seller_is_own: bool


class StandingChange(Model):
    """Changes only the fields that it carries."""

    model_config = example({"is_lead": True, "group": "acme", "seller": "ana@example.com"})

    is_lead: bool = False
    group: Key | None = None
    """A group that is new is created."""
    seller: str | None = None
    """A member's email."""


class Group(Answer):
    key: str
    name: str
    seller: Seller | None


class GroupChange(Model):
    """Changes only the fields that it carries."""

    model_config = example({"name": "Acme", "seller": "ana@example.com"})

    name: Name | None = None
    seller: str | None = None
    """A member's email."""


class PastAssignment(Answer):
    id: Id
    level: Level
    subscriber: str | None
    group: str | None
    seller: Seller | None
    previous_seller: Seller | None
    actor: dict[str, Any]
    """The member or key that acted, or the system."""
    run_id: Id | None
    created_at: datetime


def seller_sql(member_id: str) -> str:
    fields = ", ".join(f"'{name}', m.{name}" for name in Seller.model_fields)
    return f"(SELECT json_build_object({fields}) FROM members m WHERE m.id = {member_id})"


_STANDINGS = f"""
SELECT s.id, s.external_id AS subscriber, s.name, s.phone, coalesce(st.is_lead, false) AS is_lead,
       g.key AS group, {seller_sql(SELLER)} AS seller, st.seller_id IS NOT NULL AS seller_is_own
FROM subscribers s
LEFT JOIN crm_standings st ON st.subscriber_id = s.id LEFT JOIN crm_groups g ON g.id = st.group_id
"""
_GROUPS = f"SELECT g.*, {seller_sql('g.seller_id')} AS seller FROM crm_groups g"
_ASSIGNMENTS = f"""
SELECT a.*, {seller_sql("a.seller_id")} AS seller,
       {seller_sql("a.previous_seller_id")} AS previous_seller,
       (SELECT external_id FROM subscribers WHERE id = a.subscriber_id) AS subscriber,
       (SELECT key FROM crm_groups WHERE id = a.group_id) AS group
FROM assignments a
"""


async def _subscriber_id(tx: Tx, external_id: str) -> int:
    if id := (await find_subscribers(tx, [external_id])).get(external_id):
        return id
    raise NotFound(f"There is no subscriber '{external_id}'.")


async def _seller_id(tx: Tx, email: str | None) -> int | None:
    if email is None:
        return None
    try:
        member = await find_member(tx, email)
    except NotFound as missing:
        raise Invalid.at("seller", missing.detail) from None
    if not member.active:
        raise Invalid.at("seller", f"{member.name} has been deactivated.")
    return member.id


async def _ensure_group(tx: Tx, key: str, name: str | None = None) -> Row:
    [group] = await tx.fetch(
        "INSERT INTO crm_groups AS g (key, name) VALUES ($1, coalesce($2, $1))"
        " ON CONFLICT (project_id, key) DO UPDATE SET name = coalesce($2, g.name) RETURNING *",
        *(key, name),
    )
    return group


@router.get("/leads")
async def list_leads(tx: Reading, paging: Paging, seller: str | None = None) -> Page[CrmStanding]:
    """Newest first. `seller` is a member's email."""
    seller_id = (await find_member(tx, seller)).id if seller else None
    filters = {
        "st.project_id = current_project() AND st.is_lead = {0}": True,
        f"{SELLER} = {{0}}": seller_id,
    }
    rows, cursor = await paging.fetch(tx, _STANDINGS, filters, "s")
    return Page(items=[CrmStanding(**row) for row in rows], next=cursor)


@router.get("/subscribers/{external_id}/crm")
async def get_standing(tx: Reading, external_id: str) -> CrmStanding:
    """Whether they are a lead, their group and their seller."""
    [row] = await tx.fetch(f"{_STANDINGS} WHERE s.id = $1", await _subscriber_id(tx, external_id))
    return CrmStanding(**row)


@router.put("/subscribers/{external_id}/crm")
async def change_standing(tx: Writing, external_id: str, change: StandingChange) -> CrmStanding:
    id, given = await _subscriber_id(tx, external_id), change.model_fields_set
    await lock_subscribers(tx, [id])
    standing = (await load_standings(tx, [id]))[id]
    if "is_lead" in given:
        standing.is_lead = change.is_lead
    if "group" in given:
        standing.group_id = (await _ensure_group(tx, change.group))["id"] if change.group else None
    previous = standing.seller_id
    if "seller" in given and (seller_id := await _seller_id(tx, change.seller)) != previous:
        standing.seller_id = seller_id
        level: Level = "lead" if standing.is_lead else "contact"
        made = Assignment(level, id, None, seller_id, previous, tx.actor.as_json())
        await record_assignments(tx, [made])
    await save_standings(tx, {id: standing})
    return await get_standing(tx, external_id)


@router.get("/groups")
async def list_groups(tx: Reading, paging: Paging) -> Page[Group]:
    rows, cursor = await paging.fetch(tx, _GROUPS, {}, "g", newest_first=False)
    return Page(items=[Group(**row) for row in rows], next=cursor)


@router.put("/groups/{key}")
async def save_group(tx: Writing, key: Key, change: GroupChange) -> Group:
    """A group's seller looks after those of its people who have none of their own."""
    group = await _ensure_group(tx, key, change.name)
    id, previous = group["id"], group["seller_id"]
    given = "seller" in change.model_fields_set
    if given and (seller_id := await _seller_id(tx, change.seller)) != previous:
        await tx.execute("UPDATE crm_groups SET seller_id = $2 WHERE id = $1", id, seller_id)
        made = Assignment("group", None, id, seller_id, previous, tx.actor.as_json())
        await record_assignments(tx, [made])
    return Group(**await tx.one("such group", f"{_GROUPS} WHERE g.id = $1", id))


@router.get("/assignments")
async def list_assignments(
    tx: Reading, paging: Paging, subscriber: str | None = None
) -> Page[PastAssignment]:
    """Newest first. A subscriber's include those of their group."""
    theirs = (
        "(a.subscriber_id = {0}"
        " OR a.group_id = (SELECT group_id FROM crm_standings WHERE subscriber_id = {0}))"
    )
    filters = {theirs: await subscriber_filter(tx, subscriber)}
    rows, cursor = await paging.fetch(tx, _ASSIGNMENTS, filters, "a")
    return Page(items=[PastAssignment(**row) for row in rows], next=cursor)
