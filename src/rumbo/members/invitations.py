"""Letting a member choose a password: their first, or a new one."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from rumbo.db.runtime import Runtime, Tx
from rumbo.engine.members import Member
from rumbo.errors import Conflict
from rumbo.hooks import Hook
from rumbo.members.accounts import end_emptied_sessions, projects_of_address
from rumbo.members.audit import record_change
from rumbo.members.links import Kind, Link, SpentLink, issue_link, withdraw_links
from rumbo.members.mail import mail_link, mail_route
from rumbo.members.members import find_member, member_by_id
from rumbo.members.sessions import Account

mailed_by_platform: Hook[[Tx, Member, Kind, str, str | None], bool] = Hook()
"""Gets a link and a language, and says whether the operator's own workflow is sending it."""


@dataclass(frozen=True, slots=True)
class Invitation:
    kind: Kind
    link: str | None
    """None if it has been emailed."""
    expires_at: datetime


async def invite(
    tx: Tx, member: Member, by_mail: bool = True, language: str | None = None
) -> Invitation:
    if not member.active:
        raise Conflict(f"{member.name} is deactivated. Activate them first.")
    has_joined = await tx.fetchval(
        "UPDATE members SET invited_at = now() WHERE id = $1 RETURNING password_hash IS NOT NULL",
        member.id,
    )
    kind: Kind = "reset" if has_joined else "invitation"
    issued = await issue_link(tx, Link(kind, tx.project.id, member.id))
    mailed = by_mail and any(await mailed_by_platform(tx, member, kind, issued.url, language))
    if by_mail and not mailed and (route := await mail_route(tx)):
        await mail_link(tx, route, member, kind, issued.url, language)
        mailed = True
    return Invitation(kind, None if mailed else issued.url, issued.expires_at)


async def mail_resets(runtime: Runtime, email: str, language: str | None) -> None:
    """Each project that can send mail sends a link of its own, which opens no other."""
    for project_id in await projects_of_address(runtime, email):
        async with runtime.transaction(project_id) as tx:
            # A link that could not be mailed is shown to nobody, and lapses.
            await invite(tx, await find_member(tx, email), language=language)


async def reset_links(runtime: Runtime, email: str) -> list[tuple[str, str | None]]:
    """For the operator: a link for each of the address's projects, with the project's name."""
    links = []
    for project_id in await projects_of_address(runtime, email):
        async with runtime.transaction(project_id) as tx:
            invitation = await invite(tx, await find_member(tx, email), by_mail=False)
            await record_change(tx, "issue_reset_link", "members", f"/members/{email}")
            links.append((tx.project.name, invitation.link))
    return links


async def linked_member(tx: Tx, link: Link) -> Member:
    member = await member_by_id(tx, link.member_id or 0)
    if member is None or not member.active:
        raise SpentLink
    return member


async def join(
    runtime: Runtime,
    project_id: UUID,
    link: Link,
    account: Account,
    name: str | None,
    locale: str | None,
) -> None:
    async with runtime.transaction(project_id) as tx:
        member = await linked_member(tx, link)
        # Whoever was signed in with the old password is let go even if the new one is the same.
        await tx.execute(
            "DELETE FROM sessions s USING members m WHERE m.id = $1 AND m.password_hash = $2"
            " AND (s.email, s.password_hash) = (m.email, m.password_hash)",
            *(member.id, account.password_hash),
        )
        await tx.execute(
            "UPDATE members SET password_hash = $2, name = coalesce($3, name),"
            " locale = coalesce(locale, $4) WHERE id = $1",
            *(member.id, account.password_hash, name, locale),
        )
        await withdraw_links(tx, member.id)
        tx.actor = (await linked_member(tx, link)).actor
        action = "reset_password" if link.kind == "reset" else "accept_invitation"
        await record_change(tx, action, "members", f"/members/{member.email}")
    await end_emptied_sessions(runtime, account.email)
