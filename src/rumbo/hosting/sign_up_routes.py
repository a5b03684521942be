"""Open sign-up. Nothing is made until the address has been proved."""

from datetime import timedelta
from uuid import UUID, uuid4

import asyncpg
from fastapi import Request, Response
from pydantic import Field

from rumbo.audience.profiles import Email, Profile
from rumbo.engine.model import Model, Name, Zone, example
from rumbo.errors import Forbidden
from rumbo.hosting.platform import load_platform
from rumbo.hosting.reporting import about_project, report, sealed
from rumbo.members.links import SpentLink
from rumbo.members.owners import add_owner
from rumbo.members.passwords import NewPassword, account_for
from rumbo.members.session_routes import NO_KEY, Language, Session, begin_session, client_of
from rumbo.members.throttle import spend_attempt
from rumbo.projects.projects import NewProject, create_project
from rumbo.projects.system import system_alone, system_beside
from rumbo.web.access import runtime_of
from rumbo.web.links import make_token, open_link, public_url
from rumbo.web.paging import Answer
from rumbo.web.routing import api_router, commit_early

router = api_router("Session")


class SignUpState(Answer):
    open: bool


class SignUp(Model):
    model_config = example({"email": "ana@example.com"})

    email: Email
    locale: Language | None = None


class Verification(Model):
    model_config = example(
        {"token": "…", "name": "Ana", "project_name": "Shop", "password": "correct horse battery"}
    )

    token: str = Field(max_length=2_000)
    """The part of the emailed link after #."""
    name: Name
    project_name: Name
    timezone: Zone | None = None
    password: NewPassword
    locale: Language | None = None


class Closed(Forbidden):
    def __init__(self) -> None:
        super().__init__("Sign-up is closed. Ask a project's owner for an invitation.")


@router.get("/sign-up", openapi_extra=NO_KEY)
async def get_sign_up(request: Request) -> SignUpState:
    async with system_alone(runtime_of(request)) as system:
        return SignUpState(open=(await load_platform(system)).open_sign_up)


@router.post("/sign-up", status_code=204, openapi_extra=NO_KEY)
async def sign_up(request: Request, given: SignUp) -> None:
    """Emails a link. It takes no other text, so that nobody can write to strangers through it."""
    runtime, address = runtime_of(request), given.email.lower()
    await spend_attempt(
        runtime, {f"sign-ups from {client_of(request)}": 20, f"sign-up {address}": 3}
    )
    async with system_alone(runtime) as system:
        if system is None or not (await load_platform(system)).open_sign_up:
            raise Closed
        # The token names the project that it will make, so it works once.
        expires_at = system.now + timedelta(days=1)
        token = make_token(system, "sign-up", address, uuid4().hex, expires_at=expires_at)
        link = sealed(system, public_url(system, f"/console/sign-up#{token}"))
        await report(system, "sign_up_requested", Profile(email=address), {"link": link})


@router.post("/sign-up/verify", status_code=201, openapi_extra=NO_KEY)
async def finish_sign_up(request: Request, response: Response, given: Verification) -> Session:
    """Creates the project, and signs in as its owner."""
    runtime = runtime_of(request)
    system, (address, project_id) = await open_link(request, "sign-up", given.token)
    is_open = (await load_platform(system)).open_sign_up
    await commit_early(request)
    if not is_open:
        raise Closed
    account = await account_for(runtime, address, given.password, client_of(request), new=True)
    try:
        new = NewProject(name=given.project_name, timezone=given.timezone)
        project = await create_project(runtime, new, UUID(project_id))
    except asyncpg.UniqueViolationError:
        raise SpentLink from None
    async with runtime.transaction(project.id) as tx:
        await add_owner(tx, account, given.name, given.locale)
        async with system_beside(tx) as platform:
            assert platform
            person = Profile(email=address, name=given.name, locale=given.locale)
            await report(platform, "signed_up", person, about_project(tx))
    return await begin_session(request, response, account, project.id)
