from typing import Annotated, Any, Literal

from rumbo.audience.audiences import last_subscriber
from rumbo.audience.routes import Reading as ReadingSubscribers
from rumbo.audience.routes import Subscriber, describe_ids, subscriber_id
from rumbo.audience.subscribers import load_subscribers
from rumbo.db.runtime import Tx
from rumbo.engine.model import Key, Model, Name, example
from rumbo.engine.segments import SEGMENTS
from rumbo.errors import Conflict
from rumbo.segments.building import (
    conditions_of,
    count_matching,
    define_segment,
    delete_segment,
    matching,
    members_of,
)
from rumbo.segments.rules import Rule
from rumbo.segments.segments import Segment, load_segments, lock_segments, named
from rumbo.segments.usage import workflows_using
from rumbo.web.access import requires
from rumbo.web.paging import Answer, Page, Paging
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router

router = api_router("Segments")

Reading = Annotated[Tx, requires(permission("segments:read", "See segments", "viewer"))]
Writing = Annotated[
    Tx, requires(permission("segments:write", "Create, change and delete segments", "editor"))
]

_SAMPLE_SIZE = 10
_VIP = [{"field": "subscriber.tags", "operator": "contains", "value": "vip"}]


class SegmentDraft(Model):
    model_config = example({"conditions": _VIP})

    conditions: Rule


class SegmentDefinition(SegmentDraft):
    model_config = example({"name": "VIP customers", "conditions": _VIP})

    name: Name


class SavedSegment(Answer):
    key: str
    name: str
    conditions: list[dict[str, Any]]
    status: Literal["running", "completed"]
    """Of its build. It can be used, and is right, while that is running."""
    count: int | None
    """Null until the build has completed."""


class SegmentPreview(Answer):
    count: int
    total: int
    """How many subscribers the project has."""
    sample: list[Subscriber]


async def _describe(tx: Tx, segment: Segment) -> SavedSegment:
    members = "SELECT count(*) FROM segment_members WHERE segment_id = $1"
    return SavedSegment(
        key=segment.key,
        name=segment.name,
        conditions=conditions_of(segment.rule),
        status="running" if segment.is_building else "completed",
        count=None if segment.is_building else await tx.fetchval(members, segment.id),
    )


@router.get("/segments")
async def list_segments(tx: Reading, paging: Paging) -> Page[SavedSegment]:
    rows, cursor = await paging.fetch(tx, "SELECT id FROM segments s", {}, "s", newest_first=False)
    by_id = {segment.id: segment for segment in await load_segments(tx)}
    page = [await _describe(tx, by_id[id]) for (id,) in rows if id in by_id]
    return Page(items=page, next=cursor)


@router.post("/segments/preview")
async def preview_segment(tx: ReadingSubscribers, draft: SegmentDraft) -> SegmentPreview:
    """Who would be in a segment with these conditions. Nothing is saved."""
    last = await last_subscriber(tx)
    count, total = await count_matching(tx, draft.conditions, last)
    first = await matching(tx, draft.conditions, 0, last, min(count, _SAMPLE_SIZE))
    return SegmentPreview(count=count, total=total, sample=await describe_ids(tx, first))


@router.get("/segments/{key}")
async def get_segment(tx: Reading, key: str) -> SavedSegment:
    return await _describe(tx, named(await load_segments(tx), key))


@router.put("/segments/{key}")
async def save_segment(tx: Writing, key: Key, definition: SegmentDefinition) -> SavedSegment:
    """Starts no journey, whoever comes to be in it."""
    await define_segment(tx, key, definition.name, definition.conditions)
    return await get_segment(tx, key)


@router.delete("/segments/{key}", status_code=204)
async def remove_segment(tx: Writing, key: str) -> None:
    segment = named(await lock_segments(tx), key)
    if users := await workflows_using(tx, key):
        raise Conflict(f"These workflows use it: {', '.join(users)}. Publish them without it.")
    await delete_segment(tx, segment)


@router.get("/segments/{key}/subscribers")
async def list_segment_members(
    tx: ReadingSubscribers, key: str, paging: Paging
) -> Page[Subscriber]:
    last = await last_subscriber(tx)
    ids = await members_of(tx, key, paging.cursor or 0, last, paging.limit + 1)
    page = ids[: paging.limit]
    return Page(items=await describe_ids(tx, page), next=str(page[-1]) if ids != page else None)


class Membership(Answer):
    key: str
    name: str


@router.get("/subscribers/{external_id}/segments")
async def list_segments_of(tx: ReadingSubscribers, external_id: Name) -> Page[Membership]:
    id = await subscriber_id(tx, external_id)
    keys = (await load_subscribers(tx, [id], [SEGMENTS]))[id]["segments"]
    segments = [segment for segment in await load_segments(tx) if segment.key in keys]
    return Page(items=[Membership(key=one.key, name=one.name) for one in segments])
