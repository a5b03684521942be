from typing import Annotated, Any

from pydantic import Field

from rumbo.db.runtime import Tx
from rumbo.engine.model import Model, Name, example
from rumbo.engine.plans import Plan
from rumbo.errors import Conflict, Invalid
from rumbo.hosting.platform import Platform, load_platform, save_platform
from rumbo.hosting.reporting import about_project, can_report, profile_of, report
from rumbo.members.members import acting_member
from rumbo.members.throttle import spend_attempt
from rumbo.projects.operators import Operating
from rumbo.projects.system import system_beside
from rumbo.web.access import requires
from rumbo.web.paging import Answer
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router

router = api_router("Operator")

Asking = Annotated[Tx, requires(permission("support:ask", "Ask for help", "member", "console"))]


class PlatformSchemas(Answer):
    plan: dict[str, Any]
    platform: dict[str, Any]


class Support(Answer):
    available: bool


class SupportRequest(Model):
    model_config = example({"subject": "An import is stuck", "message": "Since this morning."})

    subject: Name
    message: str = Field(min_length=1, max_length=20_000)


@router.get("/system/schemas")
async def get_platform_schemas(_tx: Operating) -> PlatformSchemas:
    """For forms."""
    return PlatformSchemas(plan=Plan.model_json_schema(), platform=Platform.model_json_schema())


@router.get("/system/settings")
async def get_platform(tx: Operating) -> Platform:
    return await load_platform(tx)


@router.put("/system/settings")
async def update_platform(tx: Operating, platform: Platform) -> Platform:
    if platform.open_sign_up and not await can_report(tx, "sign_up_requested", "email"):
        message = "Sign-up needs an email connector here, and the workflow that verifies addresses."
        raise Invalid.at("open_sign_up", message)
    await save_platform(tx, platform)
    return platform


@router.get("/support", tags=["Support"])
async def get_support(tx: Asking) -> Support:
    async with system_beside(tx) as system:
        return Support(available=await can_report(system, "support_requested", "github"))


@router.post("/support", status_code=204, tags=["Support"])
async def ask_for_support(tx: Asking, asked: SupportRequest) -> None:
    """Opens an issue for the operator, with the member and the project attached."""
    member = await acting_member(tx)
    if member is None or not (await get_support(tx)).available:
        raise Conflict("The operator of this installation takes no requests here.")
    await spend_attempt(tx.runtime, {f"support {tx.project.id}": 10})
    data = about_project(tx) | asked.model_dump() | {"member": f"{member.name} <{member.email}>"}
    async with system_beside(tx) as system:
        assert system
        await report(system, "support_requested", profile_of(member), data)
