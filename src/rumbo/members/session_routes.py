from typing import Annotated, Literal
from uuid import UUID

from fastapi import Depends, Request, Response
from pydantic import AfterValidator, Field

from rumbo.engine.model import Model, Name, example
from rumbo.errors import Forbidden, Invalid, Unauthorized
from rumbo.members import accounts
from rumbo.members.owners import add_owner
from rumbo.members.passwords import (
    NewPassword,
    Password,
    account_for,
    guess_limits,
    has_password,
)
from rumbo.members.sessions import (
    COOKIE,
    Account,
    account_of,
    chosen_project,
    close_session,
    csrf_token,
    open_session,
    set_cookie,
    verify_session,
)
from rumbo.members.throttle import refund_attempt, spend_attempt
from rumbo.projects.projects import NewProject, create_project
from rumbo.web.access import runtime_of
from rumbo.web.paging import Answer
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router

router = api_router("Session")

# These take a session's cookie, or nothing: never an API key.
NO_KEY = {"x-open-to-all": True}
SignedIn = Annotated[Account, Depends(account_of)]
Language = Literal["en", "es"]
TypedAddress = Annotated[str, Field(max_length=320), AfterValidator(lambda s: s.strip().lower())]

_CREATING = permission("projects:create", "Create other projects", "admin", "console")


class SignIn(Model):
    model_config = example({"email": "ana@example.com", "password": "correct horse battery"})

    email: TypedAddress
    password: Password


class ProfileChange(Model):
    model_config = example({"name": "Ana Ruiz", "locale": "es"})

    name: Name | None = None
    locale: Language | None = None


class PasswordChange(Model):
    model_config = example({"current": "correct horse battery", "password": "a longer one, now"})

    current: Password
    password: NewPassword


class OwnProject(NewProject):
    model_config = example({"name": "Shop", "timezone": "Europe/Madrid", "is_test": True})


class SessionMember(Answer):
    id: int
    email: str
    name: str
    locale: str | None
    roles: list[str]


class SessionProject(Answer):
    id: UUID
    name: str
    timezone: str | None
    is_test: bool


class Session(Answer):
    member: SessionMember
    project: SessionProject
    projects: list[SessionProject]
    permissions: list[str]
    """What the member may do in `project`."""
    csrf_token: str
    """Send it as `X-CSRF-Token` with everything but a GET."""
    has_password: bool


def client_of(request: Request) -> str:
    return request.client.host if request.client else ""


async def _describe(
    request: Request, account: Account, token: str, project_id: UUID | None = None
) -> Session:
    runtime = runtime_of(request)
    rows = {row["project_id"]: row for row in await accounts.memberships(runtime, account)}
    if not rows:
        raise Unauthorized("You are no longer a member of any project.")
    member = rows.get(project_id or chosen_project(request)) or next(iter(rows.values()))
    async with runtime.transaction(member["project_id"]) as tx:
        caller = await verify_session(token, tx)
    if caller is None:
        raise Unauthorized("Sign in first.")
    projects = {
        id: SessionProject.model_validate({**row, "id": id, "name": row["project_name"]})
        for id, row in rows.items()
    }
    return Session(
        member=SessionMember(**member),
        project=projects[member["project_id"]],
        projects=list(projects.values()),
        permissions=sorted(caller.permissions),
        csrf_token=csrf_token(token),
        has_password=has_password(account),
    )


async def begin_session(
    request: Request, response: Response, account: Account, project_id: UUID | None = None
) -> Session:
    runtime = runtime_of(request)
    await close_session(runtime, request.cookies.get(COOKIE, ""))
    token = await open_session(runtime, account)
    set_cookie(request, response, token)
    return await _describe(request, account, token, project_id)


@router.get("/session", openapi_extra=NO_KEY)
async def get_session(request: Request, response: Response, account: SignedIn) -> Session:
    """Who is signed in, in the project that `X-Rumbo-Project` names, or else in their first."""
    response.headers["Cache-Control"] = "no-store"
    return await _describe(request, account, request.cookies[COOKIE])


@router.post("/session", openapi_extra=NO_KEY)
async def sign_in(request: Request, response: Response, given: SignIn) -> Session:
    """Sets the session's cookie. Answers 429 after ten wrong passwords in 15 minutes."""
    runtime, client = runtime_of(request), client_of(request)
    any_address = {f"guesses from {client}": 200}
    await spend_attempt(runtime, any_address)
    account = await account_for(runtime, given.email, given.password, client)
    if not await accounts.memberships(runtime, account):
        raise Unauthorized("The email or the password is wrong.")
    await refund_attempt(runtime, any_address | guess_limits(given.email, client))
    return await begin_session(request, response, account)


@router.delete("/session", status_code=204, openapi_extra=NO_KEY)
async def sign_out(request: Request, response: Response, _account: SignedIn) -> None:
    await close_session(runtime_of(request), request.cookies[COOKIE])
    response.delete_cookie(COOKIE)


@router.put("/session/profile", openapi_extra=NO_KEY)
async def change_profile(request: Request, account: SignedIn, change: ProfileChange) -> Session:
    """In all of the session's projects."""
    await accounts.change_profile(runtime_of(request), account, change.name, change.locale)
    return await _describe(request, account, request.cookies[COOKIE])


@router.put("/session/password", openapi_extra=NO_KEY)
async def change_password(
    request: Request, response: Response, account: SignedIn, change: PasswordChange
) -> Session:
    """In all of the session's projects. Every other session ends."""
    runtime, client = runtime_of(request), client_of(request)
    if account != await account_for(runtime, account.email, change.current, client):
        raise Invalid.at("current", "This is not your current password.")
    new = await account_for(runtime, account.email, change.password, client, new=True)
    await accounts.change_password(runtime, account, new)
    return await begin_session(request, response, new)


@router.post("/session/projects", status_code=201, openapi_extra=NO_KEY)
async def create_own_project(request: Request, account: SignedIn, new: OwnProject) -> Session:
    """Creates a project that the member owns, and answers with the session in it."""
    runtime, token = runtime_of(request), request.cookies[COOKIE]
    session = await _describe(request, account, token)
    if _CREATING.name not in session.permissions:
        raise Forbidden(f"This needs the permission {_CREATING.name}.")
    project = await create_project(runtime, new)
    async with runtime.transaction(project.id) as tx:
        await add_owner(tx, account, session.member.name, session.member.locale)
    return await _describe(request, account, token, project.id)
