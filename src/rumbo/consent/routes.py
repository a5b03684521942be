from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from rumbo.audience.phones import clean_phone
from rumbo.audience.routes import subscriber_id
from rumbo.consent.opt_outs import Choice, read_opt_outs, set_consent
from rumbo.consent.suppressions import Reason, Suppressed, lift, suppress
from rumbo.db.runtime import Tx
from rumbo.engine.model import Key, Model, Name, example
from rumbo.engine.project import PersonalChannel
from rumbo.engine.subscriber import clean_email
from rumbo.errors import Invalid
from rumbo.web.access import requires
from rumbo.web.paging import Answer, Id, Page, Paging
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router

router = api_router("Consent")

Reading = Annotated[
    Tx, requires(permission("consent:read", "See opt-outs, topics and suppressions", "viewer"))
]
Writing = Annotated[
    Tx, requires(permission("consent:write", "Change opt-outs, topics and suppressions", "editor"))
]

_MAX_TOPICS = 100
_CHANGES_SHOWN = 50


class ConsentChoice(Model):
    model_config = example({"channel": "email", "topic": "offers", "subscribed": False})

    channel: PersonalChannel | None = None
    """By default, every channel."""
    topic: Key | None = None
    """By default, the whole channel. Subscribing to it again keeps opt-outs from single topics."""
    subscribed: bool


class OptOut(Answer):
    channel: PersonalChannel
    topic: str | None
    """Null is the whole channel."""


class ConsentChange(OptOut):
    subscribed: bool
    source: str
    actor: str
    created_at: datetime


class SuppressedAddress(Answer):
    id: Id
    channel: PersonalChannel
    address: str
    reason: Reason
    detail: str | None
    created_at: datetime


class Consent(Answer):
    opt_outs: list[OptOut]
    suppressions: list[SuppressedAddress]
    """Of the subscriber's email address and phone."""
    changes: list[ConsentChange]
    """The latest fifty, newest first."""


class NewSuppression(Model):
    model_config = example({"channel": "email", "address": "ana@example.com"})

    channel: Literal["email", "sms", "whatsapp"] = "email"
    address: str = Field(max_length=320)
    detail: str | None = Field(None, max_length=500)


class TopicFields(Model):
    model_config = example({"name": "Offers", "description": "Sales, about twice a month."})

    name: Name
    description: str | None = Field(None, max_length=500)


class Topic(Answer):
    key: str
    name: str
    description: str | None


@router.get("/subscribers/{external_id}/consent")
async def get_consent(tx: Reading, external_id: Name) -> Consent:
    id = await subscriber_id(tx, external_id)
    opt_outs = sorted(
        (await read_opt_outs(tx, [id]))[id], key=lambda pair: (pair[0], pair[1] or "")
    )
    suppressions = await tx.fetch(
        "SELECT * FROM suppressions WHERE project_id = current_project()"
        " AND address IN (SELECT unnest(ARRAY[email_key, phone]) FROM subscribers WHERE id = $1)",
        id,
    )
    changes = await tx.fetch(
        "SELECT * FROM consent_changes WHERE subscriber_id = $1 ORDER BY id DESC LIMIT $2",
        *(id, _CHANGES_SHOWN),
    )
    return Consent.model_validate(
        {
            "opt_outs": [{"channel": channel, "topic": topic} for channel, topic in opt_outs],
            "suppressions": list(map(dict, suppressions)),
            "changes": list(map(dict, changes)),
        }
    )


@router.put("/subscribers/{external_id}/consent")
async def change_consent(tx: Writing, external_id: Name, choice: ConsentChoice) -> Consent:
    """An opt-out also stops messages that are already queued. Transactional ones still go."""
    id = await subscriber_id(tx, external_id)
    source = "console" if tx.actor.type == "member" else "api"
    await set_consent(tx, [Choice(id, choice.channel, choice.topic, choice.subscribed)], source)
    return await get_consent(tx, external_id)


@router.get("/suppressions")
async def list_suppressions(
    tx: Reading, paging: Paging, search: str | None = None, reason: Reason | None = None
) -> Page[SuppressedAddress]:
    """Addresses that get nothing, newest first. `search` is any part of one."""
    filters = {
        "strpos(s.address, {0}) > 0": search and search.strip().lower(),
        "s.reason = {0}": reason,
    }
    rows, cursor = await paging.fetch(tx, "SELECT * FROM suppressions s", filters, "s")
    return Page(items=[SuppressedAddress(**row) for row in rows], next=cursor)


@router.post("/suppressions", status_code=201)
async def suppress_address(tx: Writing, new: NewSuppression) -> SuppressedAddress:
    """Stops transactional messages too."""
    try:
        address = (clean_email if new.channel == "email" else clean_phone)(new.address).lower()
    except ValueError as error:
        raise Invalid.at("address", str(error)) from None
    await suppress(tx, [Suppressed(new.channel, address, "manual", new.detail)])
    row = await tx.one(
        "such suppression",
        "SELECT * FROM suppressions"
        " WHERE project_id = current_project() AND address = $1 AND channel = $2",
        *(address, new.channel),
    )
    return SuppressedAddress(**row)


@router.delete("/suppressions/{id}", status_code=204)
async def lift_suppression(tx: Writing, id: Id) -> None:
    channel, address = await tx.one(
        "such suppression",
        "SELECT channel, address FROM suppressions"
        " WHERE project_id = current_project() AND id = $1",
        id,
    )
    await lift(tx, [(channel, address)])


@router.get("/topics")
async def list_topics(tx: Reading, paging: Paging) -> Page[Topic]:
    rows, cursor = await paging.fetch(tx, "SELECT * FROM topics t", {}, "t", newest_first=False)
    return Page(items=[Topic(**row) for row in rows], next=cursor)


@router.put("/topics/{key}")
async def save_topic(tx: Writing, key: Key, topic: TopicFields) -> Topic:
    """Puts it on the preference page. A message may name a topic that is not listed here."""
    [row] = await tx.fetch(
        "INSERT INTO topics (key, name, description) VALUES ($1, $2, $3)"
        " ON CONFLICT (project_id, key) DO UPDATE SET name = $2, description = $3 RETURNING *",
        *(key, topic.name, topic.description),
    )
    count = "SELECT count(*) FROM topics WHERE project_id = current_project()"
    if await tx.fetchval(count) > _MAX_TOPICS:
        raise Invalid.at("key", f"A project has at most {_MAX_TOPICS} topics.")
    return Topic(**row)


@router.delete("/topics/{key}", status_code=204)
async def delete_topic(tx: Writing, key: str) -> None:
    """Those who opted out of it stay opted out."""
    query = "DELETE FROM topics WHERE project_id = current_project() AND key = $1 RETURNING id"
    await tx.one(f"topic '{key}'", query, key)
