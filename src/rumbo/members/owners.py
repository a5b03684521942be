"""How a project gets its first owner."""

import secrets
from uuid import UUID

from rumbo.db.runtime import Runtime, Tx
from rumbo.engine.project import Actor
from rumbo.members import accounts
from rumbo.members.audit import record_change
from rumbo.members.links import Link, SpentLink, issue_link, withdraw_links
from rumbo.members.sessions import Account


async def add_owner(tx: Tx, account: Account, name: str, locale: str | None = None) -> int:
    member_id: int = await tx.fetchval(
        """
        INSERT INTO members AS m (email, password_hash, name, locale, roles)
        VALUES ($1, $2, $3, $4, '{owner}')
        ON CONFLICT (email, project_id) DO UPDATE
        SET password_hash = $2, name = $3, locale = $4, active = true,
            roles = '{owner}' || array_remove(m.roles, 'owner')
        RETURNING id
        """,
        *(account.email, account.password_hash, name, locale),
    )
    # A link from before they were an owner may be in an administrator's hands.
    await withdraw_links(tx, member_id)
    tx.actor = Actor("member", str(member_id), name)
    await record_change(tx, "become_owner", "members", f"/members/{account.email}")
    return member_id


async def projects_to_own(runtime: Runtime, project_id: UUID | None) -> dict[UUID, str]:
    """What a setup link gives. With none, on a new installation, it creates the first project."""
    ownerless = await accounts.ownerless_projects(runtime)
    projects = {id: name for id, name in ownerless.items() if project_id in (None, id)}
    if not projects and (project_id or await accounts.anyone_has_a_password(runtime)):
        raise SpentLink
    return projects


async def setup_link(runtime: Runtime, project_id: UUID | None = None) -> str:
    return (await issue_link(runtime, Link("setup", project_id, None))).url


async def print_setup_link(runtime: Runtime, _address: str) -> None:
    try:
        names = list((await projects_to_own(runtime, None)).values())
    except SpentLink:
        return
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    purpose = f"own {', '.join(names[:3])}{more}" if names else "create the first project"
    link = await setup_link(runtime)
    print(f"\nTo {purpose}, open this link. It works once, for a day:\n\n  {link}\n", flush=True)


async def demo_link(tx: Tx) -> str:
    """Signs in as the demo's owner, who has no password. Earlier links stop working."""
    member_id = await tx.fetchval("SELECT id FROM members WHERE email = $1", accounts.DEMO_EMAIL)
    if member_id is None:
        account = Account(accounts.DEMO_EMAIL, accounts.LINK_ONLY + secrets.token_hex())
        member_id = await add_owner(tx, account, "Demo owner")
    await withdraw_links(tx, member_id)
    return (await issue_link(tx, Link("demo", tx.project.id, member_id))).url
