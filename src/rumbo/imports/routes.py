from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import Depends, Request

from rumbo.db.runtime import Row, Tx
from rumbo.engine.model import Json
from rumbo.imports.columns import FIELDS, mapping_problem
from rumbo.imports.drafts import (
    cancel_import,
    first_records,
    set_options,
    start_import,
    store_draft,
)
from rumbo.imports.options import ImportOptions
from rumbo.imports.rows import read_people
from rumbo.imports.uploads import Upload, UploadOptions, receive_upload
from rumbo.web.access import authorize, requires
from rumbo.web.bodies import CheckedRequest
from rumbo.web.paging import Answer, Id, Page, Paging
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router

router = api_router("Imports")

_IMPORTING = permission("subscribers:import", "Import subscribers from files", "editor")
Importing = Annotated[Tx, requires(_IMPORTING)]

_ERRORS_SHOWN = 1_000
_SAMPLE_ROWS = 8
_SELECT = """
SELECT i.*, c.error AS chore_error FROM imports i LEFT JOIN chores c ON c.id = i.chore_id
"""


class RefusedRow(Answer):
    row: int
    """Its number in the file, as a spreadsheet shows it."""
    message: str


class SampleRow(Answer):
    row: int
    cells: list[str]
    problem: str | None


class ImportPreview(Answer):
    fields: list[str]
    """What a column can be mapped to, besides `attributes.NAME`."""
    rows: list[SampleRow]
    problem: str | None
    """Why it cannot be started with this mapping."""


class ImportSummary(Answer):
    id: Id
    file_name: str
    status: Literal["draft", "running", "completed", "failed"]
    error: str | None
    total: int
    """The file's rows. Once it has completed, each is counted as created, updated or refused."""
    created: int
    updated: int
    refused: int
    opted_out: int
    created_at: datetime


class Import(ImportSummary):
    columns: list[str]
    options: ImportOptions
    warnings: list[str]
    errors: list[RefusedRow]
    """The first 1,000."""
    preview: ImportPreview | None
    """While it is a draft."""


def _fields_of(row: Row) -> Json:
    failure = {"status": "failed", "error": row["chore_error"]} if row["chore_error"] else {}
    return {**row, **failure}


async def _upload(request: Request) -> AsyncIterator[Upload]:
    """Checks the caller first, in a transaction that ends before the file is read."""
    own_stack = request.state.stack
    async with AsyncExitStack() as request.state.stack:
        await authorize(request, _IMPORTING)
    request.state.stack = own_stack
    async with AsyncExitStack() as files:
        upload = await receive_upload(request, files)
        assert isinstance(request, CheckedRequest)
        request.stand_in_for_body(upload.fingerprint)
        yield upload


def _form() -> dict[str, Any]:
    fields = {
        name: {"type": "string", "description": field.description or ""}
        for name, field in UploadOptions.model_fields.items()
    }
    schema = {
        "type": "object",
        "description": UploadOptions.__doc__,
        "required": ["file"],
        "examples": [{"file": "email,name\nana@example.com,Ana", "tags": "fair"}],
        "properties": {"file": {"type": "string", "format": "binary"}, **fields},
    }
    return {"requestBody": {"content": {"multipart/form-data": {"schema": schema}}}}


@router.post("/imports", status_code=202, openapi_extra=_form())
async def upload_import(upload: Annotated[Upload, Depends(_upload)], tx: Importing) -> Import:
    """Takes CSV, TSV or xlsx. It never resubscribes anyone, and starts no journey unless asked."""
    import_id = await store_draft(tx, upload)
    if not upload.options.preview:
        await start_import(tx, import_id)
    return await get_import(tx, import_id)


@router.get("/imports")
async def list_imports(tx: Importing, paging: Paging) -> Page[ImportSummary]:
    rows, cursor = await paging.fetch(tx, _SELECT, {}, "i")
    return Page(items=[ImportSummary(**_fields_of(row)) for row in rows], next=cursor)


@router.get("/imports/{id}")
async def get_import(tx: Importing, id: Id) -> Import:
    row = await tx.one("such import", f"{_SELECT} WHERE i.id = $1", id)
    errors = await tx.fetch(
        "SELECT id AS row, message FROM import_errors WHERE import_id = $1 ORDER BY id LIMIT $2",
        *(id, _ERRORS_SHOWN),
    )
    preview = await _preview(tx, row) if row["status"] == "draft" else None
    return Import(**_fields_of(row), errors=[RefusedRow(**one) for one in errors], preview=preview)


async def _preview(tx: Tx, draft: Row) -> ImportPreview:
    options = ImportOptions.model_validate(draft["options"])
    records = (await first_records(tx, draft["id"]))[:_SAMPLE_ROWS]
    people = read_people(records, options)
    rows = [
        SampleRow(row=number, cells=[] if isinstance(cells, str) else cells, problem=person.problem)
        for (number, cells), person in zip(records, people, strict=True)
    ]
    return ImportPreview(fields=list(FIELDS), rows=rows, problem=mapping_problem(options.mapping))


@router.put("/imports/{id}")
async def change_import(tx: Importing, id: Id, options: ImportOptions) -> Import:
    """Changes a draft's options, only those that it carries, and previews it again."""
    await set_options(tx, id, options)
    return await get_import(tx, id)


@router.post("/imports/{id}/start", status_code=202)
async def start_draft_import(tx: Importing, id: Id, options: ImportOptions | None = None) -> Import:
    await set_options(tx, id, options or ImportOptions())
    await start_import(tx, id)
    return await get_import(tx, id)


@router.post("/imports/{id}/cancel")
async def stop_import(tx: Importing, id: Id) -> Import:
    """Rows that are in already stay."""
    await tx.one("such import", "SELECT id FROM imports WHERE id = $1", id)
    await cancel_import(tx, id)
    return await get_import(tx, id)


@router.get("/imports/{id}/errors")
async def list_refused_rows(tx: Importing, id: Id, paging: Paging) -> Page[RefusedRow]:
    await tx.one("such import", "SELECT id FROM imports WHERE id = $1", id)
    select = "SELECT id, id AS row, message FROM import_errors e"
    rows, cursor = await paging.fetch(tx, select, {"import_id = {0}": id}, "e", newest_first=False)
    return Page(items=[RefusedRow(**row) for row in rows], next=cursor)
