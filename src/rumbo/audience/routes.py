from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

from fastapi import Query, Request, Response
from fastapi.responses import JSONResponse
from pydantic import Field

from rumbo.audience.profiles import NamedProfile, Profile
from rumbo.audience.search import search_filters
from rumbo.audience.subscribers import find_subscribers, load_subscribers, save_subscribers
from rumbo.audience.trust import admit, mark_known, needs_token
from rumbo.db.runtime import Row, Tx
from rumbo.engine.model import Json, Model, Name, example
from rumbo.engine.subscriber import TagChange, retag
from rumbo.errors import Invalid, NotFound
from rumbo.web.access import caller_of, requires
from rumbo.web.apps import FOR_APPS
from rumbo.web.paging import Answer, Page, Paging
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router

router = api_router("Subscribers")

MAX_BATCH = 1_000

Reading = Annotated[
    Tx, requires(permission("subscribers:read", "See subscribers and their events", "viewer"))
]
Writing = Annotated[
    Tx,
    requires(
        permission("subscribers:write", "Create and change subscribers", "editor", public=True)
    ),
]


class Subscriber(Answer):
    external_id: str
    email: str | None
    phone: str | None
    name: str | None
    timezone: str | None
    locale: str | None
    tags: list[str]
    attributes: dict[str, Any]
    anonymous: bool = False
    """Whether a public key may act as them without a token."""
    created_at: datetime
    updated_at: datetime


class SubscriberBatch(Model):
    model_config = example({"subscribers": [{"external_id": "cust-41", "tags": ["vip"]}]})

    subscribers: list[NamedProfile] = Field(max_length=MAX_BATCH)


class Accepted(Answer):
    count: int


async def subscriber_id(tx: Tx, external_id: str) -> int:
    found = await find_subscribers(tx, [external_id])
    if external_id not in found:
        raise NotFound(f"There is no subscriber '{external_id}'.")
    return found[external_id]


async def subscriber_filter(tx: Tx, external_id: str | None) -> int | None:
    """The id to narrow a list by. An unknown subscriber has none, so the list is empty."""
    if external_id is None:
        return None
    return (await find_subscribers(tx, [external_id])).get(external_id, 0)


async def describe_subscribers(tx: Tx, rows: Sequence[Row]) -> list[Subscriber]:
    """The rows have `id`, `created_at` and `updated_at`."""
    loaded = await load_subscribers(tx, [row["id"] for row in rows])
    return [Subscriber(**loaded[row["id"]], **row) for row in rows if row["id"] in loaded]


async def describe_ids(tx: Tx, ids: Sequence[int]) -> list[Subscriber]:
    rows = await tx.fetch(
        "SELECT id, anonymous, created_at, updated_at FROM subscribers WHERE id = ANY($1)"
        " ORDER BY id",
        ids,
    )
    return await describe_subscribers(tx, rows)


# In the order of the tags' own index, or each page would read everyone who has the tag.
_TAGGED = """
(SELECT project_id, tag, subscriber_id AS id FROM subscriber_tags) t,
LATERAL (SELECT * FROM subscribers WHERE id = t.id OFFSET 0) s
"""


@router.get("/subscribers")
async def list_subscribers(
    tx: Reading,
    paging: Paging,
    tag: str | None = None,
    email: str | None = None,
    search: Annotated[str | None, Query(max_length=320)] = None,
    newest_first: bool = False,
) -> Page[Subscriber]:
    """`search` finds words in the name, email, phone or external id, whatever their case."""
    filters = {
        **search_filters(search),
        "t.tag = {0}": tag,
        "s.email_key = {0}": email and email.lower(),
    }
    source, alias = ("subscribers s", "s") if tag is None else (_TAGGED, "t")
    if tag or not search:
        # Straight after an import, the planner would sort everyone for each page.
        await tx.plan_by_index()
    select = f"SELECT s.id, anonymous, created_at, updated_at FROM {source}"
    rows, cursor = await paging.fetch(tx, select, filters, alias, newest_first)
    return Page(items=await describe_subscribers(tx, rows), next=cursor)


@router.post("/subscribers/batch")
async def save_subscriber_batch(tx: Writing, batch: SubscriberBatch) -> Accepted:
    """Saves all of them or, if one is invalid, none."""
    edits = [(one.external_id, one.applied_to) for one in batch.subscribers]
    await mark_known(tx, (await save_subscribers(tx, edits)).values())
    return Accepted(count=len(batch.subscribers))


@router.get("/subscribers/{external_id}")
async def get_subscriber(tx: Reading, external_id: Name) -> Subscriber:
    [subscriber] = await describe_ids(tx, [await subscriber_id(tx, external_id)])
    return subscriber


@router.put("/subscribers/{external_id}", response_model=Subscriber, openapi_extra=FOR_APPS)
async def save_subscriber(
    request: Request, tx: Writing, external_id: Name, profile: Profile
) -> Subscriber | Response:
    """Creates the subscriber, or changes the fields that the body carries.

    A public key is answered with nothing but the `external_id`.
    """
    vouched = await admit(request, tx, [external_id])
    if not vouched and profile.sets_an_address:
        raise needs_token("set an email or a phone")
    ids = await save_subscribers(tx, [(external_id, profile.applied_to)])
    # A member who corrects a visitor's record does not say that the visitor has an account.
    if vouched and tx.actor.type == "key":
        await mark_known(tx, ids.values())
    return await _saved(request, tx, external_id)


@router.post("/subscribers/{external_id}/tags", response_model=Subscriber, openapi_extra=FOR_APPS)
async def change_tags(
    request: Request, tx: Writing, external_id: Name, change: TagChange
) -> Subscriber | Response:
    """A public key is answered with nothing but the `external_id`."""

    def edit(subscriber: Json) -> Json:
        try:
            return subscriber | {"tags": retag(subscriber["tags"], change.add, change.remove)}
        except ValueError as error:
            raise Invalid.at("add", str(error)) from None

    await admit(request, tx, [external_id])
    await subscriber_id(tx, external_id)
    await save_subscribers(tx, [(external_id, edit)])
    return await _saved(request, tx, external_id)


async def _saved(request: Request, tx: Tx, external_id: str) -> Subscriber | Response:
    if caller_of(request).public:
        return JSONResponse({"external_id": external_id})
    return await get_subscriber(tx, external_id)
