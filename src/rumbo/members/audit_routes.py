from datetime import datetime
from typing import Annotated, Any

from rumbo.db.runtime import Tx
from rumbo.engine.project import Actor
from rumbo.members.granting import Address
from rumbo.members.members import find_member
from rumbo.web.access import requires
from rumbo.web.paging import Answer, Id, Page, Paging
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router

router = api_router("Audit log")

Reading = Annotated[Tx, requires(permission("audit:read", "See who changed what", "admin"))]


class AuditEntry(Answer):
    id: Id
    at: datetime
    """By the real clock, in a test project too."""
    actor: Actor
    action: str
    """The operation's id in this description, such as `publish_workflow`."""
    area: str
    target: str
    """The path that was called, without /api."""
    details: dict[str, Any]
    times: int
    """Saves of one thing that follow each other within ten minutes share an entry."""


_SELECT = """
SELECT *, json_build_object('type', actor_type, 'id', actor_id, 'name', actor_name) AS actor
FROM audit_entries a
"""


@router.get("/audit")
async def list_audit_entries(
    tx: Reading, paging: Paging, member: Address | None = None, area: str | None = None
) -> Page[AuditEntry]:
    """Newest first. `area` is the first part of the target: workflows, connectors, members…"""
    member_id = str((await find_member(tx, member)).id) if member else None
    filters = {"a.actor_type = 'member' AND a.actor_id = {0}": member_id, "a.area = {0}": area}
    rows, cursor = await paging.fetch(tx, _SELECT, filters, "a")
    return Page(items=[AuditEntry(**row) for row in rows], next=cursor)


@router.get("/audit/areas")
async def list_audit_areas(tx: Reading) -> Page[str]:
    """Those that have entries."""
    # Skips along the index, where DISTINCT would read every entry.
    rows = await tx.fetch("""
        WITH RECURSIVE seen (area) AS (
            SELECT '' UNION ALL
            SELECT (SELECT min(a.area) FROM audit_entries a
                    WHERE project_id = current_project() AND a.area > seen.area)
            FROM seen WHERE area IS NOT NULL
        ) SELECT area FROM seen WHERE area <> ''
    """)
    return Page(items=[area for (area,) in rows])
