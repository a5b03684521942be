from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import Query, Request
from pydantic import Field, ValidationError

from rumbo.audience.profiles import Profile
from rumbo.audience.routes import MAX_BATCH, Accepted
from rumbo.audience.subscribers import save_subscribers
from rumbo.db.runtime import Tx
from rumbo.engine.model import Key, Model, Name, example
from rumbo.engine.records import SUBSCRIBER
from rumbo.errors import Invalid, NotFound, faults_of
from rumbo.records import objects, records
from rumbo.records.records import Save
from rumbo.web.access import require_scope, requires
from rumbo.web.paging import Answer, Page, Paging
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router

router = api_router("Records")

Reading = Annotated[Tx, requires(permission("records:read", "See objects and records", "viewer"))]
Writing = Annotated[
    Tx, requires(permission("records:write", "Save and delete records", "editor", routine=True))
]


class ObjectSettings(Model):
    model_config = example({"label": "Orders", "external": False})

    label: Name | None = None
    external: bool | None = None
    """Its records live elsewhere: the app reports only their ids."""


class Object(Answer):
    key: str
    label: str | None
    external: bool


class Saving(Model):
    fields: dict[Name, Any] = Field(default_factory=dict)
    """Merged by name. Null deletes a field."""
    event: Literal["insert", "update"] | None = None
    """Only for an external object. By default, `insert` the first time that an id is reported."""


class Attributed(Model):
    actor: Name | None = None
    """Who did it in your app. Workflows see trigger.actor.name, and webhooks `firedBy`."""


class RecordSave(Saving, Attributed):
    model_config = example({"fields": {"total": 1800, "status": "new"}, "actor": "ana"})


class Deletion(RecordSave):
    """Only `actor` is read."""


class NamedSave(Saving):
    id: Name


class RecordBatch(Attributed):
    model_config = example(
        {"records": [{"id": "A-17", "fields": {"total": 90}}], "delete": ["A-2"]}
    )

    records: list[NamedSave] = Field(default_factory=list, max_length=MAX_BATCH)
    delete: list[Name] = Field(default_factory=list, max_length=MAX_BATCH)
    """Ids, deleted after the saves. One that does not exist is passed over."""


class Record(Answer):
    object: str
    id: str
    fields: dict[str, Any]


class ListedRecord(Record):
    created_at: datetime
    updated_at: datetime


_OBJECTS = """
SELECT * FROM (
    SELECT key, label, external FROM objects WHERE project_id = current_project()
    UNION ALL SELECT 'subscriber', NULL, false
) o
"""


def _act_as(tx: Tx, actor: str | None) -> None:
    if actor:
        tx.actor = replace(tx.actor, name=actor)


async def _save(tx: Tx, request: Request, object: str, saves: Sequence[Save]) -> None:
    if object != SUBSCRIBER:
        await records.save_records(tx, object, saves)
        return
    require_scope(request, "subscribers:write")
    try:
        edits = [(save.id, Profile.model_validate(save.fields).applied_to) for save in saves]
    except ValidationError as error:
        raise Invalid.of(faults_of(error.errors(), "fields")) from None
    await save_subscribers(tx, edits)


async def _delete(tx: Tx, object: str, ids: Sequence[str]) -> int:
    if object == SUBSCRIBER:
        raise Invalid.at("object", "Erase a subscriber with DELETE /api/subscribers/{external_id}.")
    return await records.delete_records(tx, object, set(ids))


@router.get("/objects")
async def list_objects(tx: Reading) -> Page[Object]:
    return Page(items=[Object(**row) for row in await tx.fetch(f"{_OBJECTS} ORDER BY key")])


@router.get("/objects/{object}")
async def get_object(tx: Reading, object: str) -> Object:
    return Object(**await tx.one(f"object '{object}'", f"{_OBJECTS} WHERE key = $1", object))


@router.put("/objects/{object}")
async def save_object(tx: Writing, object: Key, body: ObjectSettings) -> Object:
    """Needed only to label an object or make it external: its first record creates it."""
    await objects.save_object(tx, object, body.label, body.external)
    return await get_object(tx, object)


@router.get("/objects/{object}/records")
async def list_records(
    tx: Reading, object: str, paging: Paging, record_id: str | None = None
) -> Page[ListedRecord]:
    """Newest first. Subscribers are listed at /api/subscribers."""
    filters = {"r.object = {0} AND r.id > 0": object, "r.key = {0}": record_id}
    rows, cursor = await paging.fetch(tx, "SELECT * FROM records r", filters, "r")
    return Page(items=[ListedRecord(**{**row, "id": row["key"]}) for row in rows], next=cursor)


@router.post("/objects/{object}/records/batch")
async def save_record_batch(
    tx: Writing, request: Request, object: Key, batch: RecordBatch
) -> Accepted:
    """Does all of it or, if one record is invalid, nothing."""
    _act_as(tx, batch.actor)
    await _save(tx, request, object, [Save(one.id, one.fields, one.event) for one in batch.records])
    deleted = await _delete(tx, object, batch.delete) if batch.delete else 0
    return Accepted(count=len(batch.records) + deleted)


async def _describe(tx: Tx, object: str, record_id: str) -> Record:
    found = await records.load_fields(tx, object, [record_id])
    if record_id not in found:
        raise NotFound(f"There is no record '{record_id}' of '{object}'.")
    return Record(object=object, id=record_id, fields=found[record_id])


@router.get("/objects/{object}/records/{record_id}")
async def get_record(tx: Reading, request: Request, object: str, record_id: Name) -> Record:
    if object == SUBSCRIBER:
        require_scope(request, "subscribers:read")
    return await _describe(tx, object, record_id)


@router.put("/objects/{object}/records/{record_id}")
async def save_record(
    tx: Writing, request: Request, object: Key, record_id: Name, body: RecordSave
) -> Record:
    """Creates the record, or changes the fields that the body carries.

    The runs that it starts are stored with it, and the answer does not wait for them.
    """
    _act_as(tx, body.actor)
    await _save(tx, request, object, [Save(record_id, body.fields, body.event)])
    return await _describe(tx, object, record_id)


@router.delete("/objects/{object}/records/{record_id}", status_code=204)
async def delete_record(
    tx: Writing,
    object: str,
    record_id: Name,
    body: Deletion | None = None,
    actor: Annotated[Name | None, Query()] = None,
) -> None:
    """Its workflows see the fields as they last were. `actor` may come in the body or the query."""
    _act_as(tx, body.actor if body else actor)
    if not await _delete(tx, object, [record_id]):
        raise NotFound(f"There is no record '{record_id}' of '{object}'.")
