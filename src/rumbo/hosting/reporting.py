"""What the platform has to say becomes an event in the system project, for its workflows."""

from collections.abc import Sequence

from cryptography.fernet import InvalidToken

from rumbo.audience.events import Event, record_events
from rumbo.audience.profiles import Profile
from rumbo.audience.subscribers import save_subscribers
from rumbo.billing.payments import payment_failed
from rumbo.billing.usage import nearing_limit
from rumbo.db.runtime import Tx
from rumbo.delivery.connectors import load_routes
from rumbo.delivery.deliveries import Delivery
from rumbo.delivery.gates import gate
from rumbo.delivery.outcomes import Result
from rumbo.engine.members import Member
from rumbo.engine.model import Json
from rumbo.engine.paths import read
from rumbo.engine.plans import Measure
from rumbo.hosting.platform import load_platform
from rumbo.members.invitations import mailed_by_platform
from rumbo.members.links import Kind
from rumbo.members.members import members_of_role
from rumbo.projects.system import SYSTEM_PROJECT, system_beside
from rumbo.runs.triggering import find_listeners

_SEALED = "#sealed-"


async def report(system: Tx, name: str, person: Profile | None, data: Json) -> None:
    """The event is about the person with that email address, or else about `operator`."""
    external_id = person.email.lower() if person and person.email else "operator"
    if person:
        await save_subscribers(system, [(external_id, person.applied_to)])
    data = {"platform": (await load_platform(system)).name, **data}
    await record_events(system, [Event(name=name, subscriber=external_id, data=data)])


async def can_report(system: Tx | None, name: str, channel: str) -> bool:
    """Whether a workflow listens for the event, and has a connector to act on it."""
    return bool(
        system
        and await find_listeners(system, "event", [name])
        and any(route.channel == channel for route in (await load_routes(system, set())).values())
    )


def about_project(tx: Tx) -> Json:
    console = f"{tx.runtime.public_url}/console"
    return {"project": tx.project.name, "project_id": str(tx.project.id), "console": console}


def profile_of(member: Member, language: str | None = None) -> Profile:
    return Profile(email=member.email, name=member.name, locale=member.locale or language)


def sealed(system: Tx, link: str) -> str:
    """For `trigger.data.link`: the history shows this, and the email gets the link itself."""
    return _SEALED + system.runtime.vault.seal(link).decode()


@gate(1_000)
async def _unseal_links(tx: Tx, deliveries: Sequence[Delivery]) -> list[Result]:
    unreadable = []
    for delivery in deliveries if tx.project.id == SYSTEM_PROJECT else ():
        data = read(delivery.content_values, ("trigger", "data")) or {}
        if delivery.channel == "email" and str(data.get("link")).startswith(_SEALED):
            try:
                data["link"] = tx.runtime.vault.unseal(data["link"].removeprefix(_SEALED).encode())
            except InvalidToken:
                unreadable.append(Result(delivery, "skipped", "Its link cannot be decrypted."))
    return unreadable


@mailed_by_platform.listen
async def _mail_link(tx: Tx, member: Member, kind: Kind, link: str, language: str | None) -> bool:
    name = "member_invited" if kind == "invitation" else "password_reset_requested"
    async with system_beside(tx) as system:
        if system is None or not await can_report(system, name, "email"):
            return False
        data = about_project(tx) | {"link": sealed(system, link)}
        await report(system, name, profile_of(member, language), data)
    return True


async def _tell_owners(tx: Tx, name: str, data: Json) -> None:
    owners = await members_of_role(tx, "owner")
    async with system_beside(tx) as system:
        for owner in owners:
            if system:
                await report(system, name, profile_of(owner), about_project(tx) | data)


@nearing_limit.listen
async def _near_a_limit(tx: Tx, measure: Measure, used: int, limit: int) -> None:
    data = {"measure": measure.replace("_", " "), "used": used, "limit": limit}
    await _tell_owners(tx, "limit_near", data)


@payment_failed.listen
async def _payment_failed(tx: Tx) -> None:
    await _tell_owners(tx, "payment_failed", {})
