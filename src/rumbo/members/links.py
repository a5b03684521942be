"""Links that let someone in. Only their hashes are stored."""

import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal
from uuid import UUID

from rumbo.db.runtime import Runtime, Tx
from rumbo.errors import NotFound
from rumbo.members.sessions import hash_token

Kind = Literal["setup", "invitation", "reset", "demo"]

LIFETIMES: dict[Kind, timedelta] = {
    "setup": timedelta(days=1),
    "invitation": timedelta(days=7),
    "reset": timedelta(hours=2),
    "demo": timedelta(days=1),
}


class SpentLink(NotFound):
    def __init__(self) -> None:
        super().__init__("This link has expired, or has been used already. Ask for a new one.")


@dataclass(frozen=True, slots=True)
class Link:
    kind: Kind
    project_id: UUID | None
    """A setup link without one is for all the projects that have no owner."""
    member_id: int | None


@dataclass(frozen=True, slots=True)
class IssuedLink:
    url: str
    expires_at: datetime


async def issue_link(within: Tx | Runtime, link: Link) -> IssuedLink:
    runtime = within.runtime if isinstance(within, Tx) else within
    token = secrets.token_hex(24)
    expires_at = await (within if isinstance(within, Tx) else runtime.pool).fetchval(
        "INSERT INTO access_links (token_hash, kind, for_project, member_id, expires_at)"
        " VALUES ($1, $2, $3, $4, now() + $5) RETURNING expires_at",
        *(hash_token(token), link.kind, link.project_id, link.member_id, LIFETIMES[link.kind]),
    )
    # After a #, the token reaches no server's log and no Referer.
    path = "/demo/" if link.kind == "demo" else "/console/join#"
    return IssuedLink(f"{runtime.public_url}{path}{token}", expires_at)


async def find_link(runtime: Runtime, token: str) -> Link:
    row = await runtime.pool.fetchrow(
        "SELECT kind, for_project, member_id FROM access_links"
        " WHERE token_hash = $1 AND expires_at > now()",
        hash_token(token),
    )
    if row is None:
        raise SpentLink
    return Link(*row)


async def spend_link(runtime: Runtime, token: str) -> None:
    """Of two requests with one link, only one gets past this."""
    query = "DELETE FROM access_links WHERE token_hash = $1 RETURNING true"
    if not await runtime.pool.fetchval(query, hash_token(token)):
        raise SpentLink


async def withdraw_links(tx: Tx, member_id: int) -> None:
    await tx.execute("DELETE FROM access_links WHERE member_id = $1", member_id)
