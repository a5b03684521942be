from datetime import datetime
from typing import Literal

from fastapi import BackgroundTasks, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import Field

from rumbo.db.runtime import Runtime
from rumbo.engine.members import Member
from rumbo.engine.model import Model, Name, Zone, example
from rumbo.errors import Invalid
from rumbo.members import invitations
from rumbo.members.granting import Address, check_outranks
from rumbo.members.links import Link, SpentLink, find_link, spend_link, withdraw_links
from rumbo.members.members import acting_member, find_member
from rumbo.members.owners import add_owner, projects_to_own
from rumbo.members.passwords import NewPassword, account_for, has_password
from rumbo.members.routes import Managing
from rumbo.members.session_routes import (
    NO_KEY,
    Language,
    Session,
    TypedAddress,
    begin_session,
    client_of,
)
from rumbo.members.sessions import Account, account_of, open_session, set_cookie
from rumbo.members.throttle import spend_attempt
from rumbo.projects.projects import NewProject, create_project
from rumbo.web.access import caller_of, runtime_of
from rumbo.web.paging import Answer
from rumbo.web.routing import api_router

router = api_router("Invitations", prefix="")

_TOKEN = "3f9c0b7d5e1a48c2a6d4f08b19e7c3525d6a9f01b2c47e83"


class InvitationRequest(Model):
    model_config = example({"by_mail": False})

    by_mail: bool = True
    """With false, or with no email connector, the answer has the link and nothing is sent."""


class Invitation(Answer):
    kind: Literal["invitation", "reset"]
    link: str | None
    """Null if it has been emailed."""
    expires_at: datetime


class ResetRequest(Model):
    model_config = example({"email": "ana@example.com"})

    email: TypedAddress
    locale: Language | None = None


class Token(Model):
    model_config = example({"token": _TOKEN})

    token: str = Field(max_length=200)
    """The part of the link after #."""


class Acceptance(Token):
    model_config = example({"token": _TOKEN, "name": "Ana", "password": "correct horse battery"})

    password: NewPassword | None = None
    """May be left out of an invitation by someone who is signed in with the same address."""
    name: Name | None = None
    locale: Language | None = None
    email: Address | None = None
    """For a first owner."""
    project_name: Name | None = None
    """For the first owner of an installation that has no project."""
    timezone: Zone | None = None
    is_test: bool = False


class LinkInfo(Answer):
    kind: Literal["setup", "invitation", "reset"]
    projects: list[str]
    """The names of those that it opens."""
    email: str | None = None
    name: str | None = None


@router.post("/api/members/{email}/invitation", status_code=201)
async def invite_member(
    request: Request, tx: Managing, email: Address, how: InvitationRequest | None = None
) -> Invitation:
    """Gives a member a link to choose a password, or a new one. Earlier links stop working."""
    member, inviter = await find_member(tx, email), await acting_member(tx)
    # Whoever holds the link can act as the member.
    await check_outranks(tx, caller_of(request), member)
    await withdraw_links(tx, member.id)
    by_mail, language = how.by_mail if how else True, inviter.locale if inviter else None
    invitation = await invitations.invite(tx, member, by_mail, language)
    return Invitation.model_validate(invitation, from_attributes=True)


@router.post("/api/session/reset", status_code=204, openapi_extra=NO_KEY)
async def request_reset(request: Request, later: BackgroundTasks, asked: ResetRequest) -> None:
    """Emails a link from each of the address's projects. The answer is the same if it has none."""
    runtime = runtime_of(request)
    await spend_attempt(runtime, {f"resets from {client_of(request)}": 50})
    await spend_attempt(runtime, {f"reset {asked.email}": 3})
    later.add_task(invitations.mail_resets, runtime, asked.email, asked.locale)


async def _member_of(runtime: Runtime, link: Link) -> tuple[Member, str]:
    if link.kind == "demo" or link.project_id is None:
        raise SpentLink
    async with runtime.transaction(link.project_id) as tx:
        return await invitations.linked_member(tx, link), tx.project.name


@router.post("/api/links/inspect", openapi_extra=NO_KEY)
async def inspect_link(request: Request, given: Token) -> LinkInfo:
    """What a link is for. Looking does not use it up."""
    runtime = runtime_of(request)
    link = await find_link(runtime, given.token)
    if link.kind == "setup":
        projects = await projects_to_own(runtime, link.project_id)
        return LinkInfo(kind="setup", projects=list(projects.values()))
    member, project = await _member_of(runtime, link)
    return LinkInfo(kind=link.kind, projects=[project], email=member.email, name=member.name)


async def _chosen_account(request: Request, email: str, password: str | None) -> Account:
    if password is not None:
        return await account_for(runtime_of(request), email, password, client_of(request), new=True)
    account = await account_of(request)
    if account.email != email or not has_password(account):
        raise Invalid.at("password", "Choose a password.")
    return account


@router.post("/api/links/accept", openapi_extra=NO_KEY)
async def accept_link(request: Request, response: Response, given: Acceptance) -> Session:
    """Uses up the link, sets the password for its projects alone, and signs in."""
    runtime = runtime_of(request)
    link = await find_link(runtime, given.token)
    if link.kind == "setup":
        return await _set_up(request, response, link, given)
    member, _ = await _member_of(runtime, link)
    account = await _chosen_account(request, member.email, given.password)
    await spend_link(runtime, given.token)
    assert link.project_id
    await invitations.join(runtime, link.project_id, link, account, given.name, given.locale)
    return await begin_session(request, response, account, link.project_id)


async def _set_up(request: Request, response: Response, link: Link, given: Acceptance) -> Session:
    runtime = runtime_of(request)
    projects = list(await projects_to_own(runtime, link.project_id))
    if given.email is None or given.name is None:
        raise Invalid.at("name" if given.email else "email", "The first owner needs this.")
    if not projects and given.project_name is None:
        raise Invalid.at("project_name", "Name the first project.")
    account = await _chosen_account(request, given.email, given.password)
    await spend_link(runtime, given.token)
    if not projects:
        new = NewProject(name=given.project_name, timezone=given.timezone, is_test=given.is_test)
        projects = [(await create_project(runtime, new)).id]
    for project_id in projects:
        async with runtime.transaction(project_id) as tx:
            await add_owner(tx, account, given.name, given.locale)
    return await begin_session(request, response, account, projects[0])


@router.get("/demo/{token}", include_in_schema=False)
async def enter_demo(request: Request, token: str) -> Response:
    runtime = runtime_of(request)
    link = await find_link(runtime, token)
    if link.kind != "demo" or link.project_id is None:
        raise SpentLink
    async with runtime.transaction(link.project_id) as tx:
        query = "SELECT email, password_hash FROM members WHERE id = $1"
        account = Account(*await tx.one("such member", query, link.member_id))
    response = RedirectResponse("/console/", 303)
    set_cookie(request, response, await open_session(runtime, account))
    return response
