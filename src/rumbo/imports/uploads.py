"""Receiving a file, and cutting it into batches of rows. No transaction is open meanwhile."""

import asyncio
import hashlib
import zlib
from collections.abc import AsyncGenerator, Iterator
from contextlib import AsyncExitStack, ExitStack, aclosing
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO

import orjson
from pydantic import Field, ValidationError, field_validator
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from rumbo.errors import Invalid, TooLarge, faults_of
from rumbo.imports.files import Record, open_table
from rumbo.imports.options import ImportOptions
from rumbo.web.bodies import check_storable

MAX_FILE_BYTES = 500_000_000
MAX_ROWS = 5_000_000

_BATCH_ROWS = 5_000
_BATCH_BYTES = 2_000_000


class UploadOptions(ImportOptions):
    """In the form, `mapping` and `formats` are JSON, and `tags` are separated by commas."""

    preview: bool = False
    """Keeps the import as a draft, to be started once its mapping has been checked."""
    encoding: str | None = Field(None, max_length=50)
    """For text that is not UTF-8, UTF-16 or Windows-1252."""
    sheet: str | None = None

    @field_validator("mapping", "formats", mode="before")
    @classmethod
    def _from_json(cls, text: str) -> object:
        check_storable(value := orjson.loads(text))
        return value

    @field_validator("tags", mode="before")
    @classmethod
    def _from_list(cls, text: str) -> list[str]:
        return [tag for tag in text.split(",") if tag.strip()]


@dataclass(frozen=True, slots=True)
class Upload:
    file_name: str
    options: UploadOptions
    columns: list[str]
    total: int
    fingerprint: bytes
    """Equal for two requests with the same file and options."""
    _spool: IO[bytes]
    _sizes: list[int]

    def batches(self) -> Iterator[bytes]:
        self._spool.seek(0)
        return map(self._spool.read, self._sizes)


def unpack(batch: bytes) -> list[Record]:
    records: list[Record] = orjson.loads(zlib.decompress(batch))
    return records


async def receive_upload(request: Request, stack: AsyncExitStack) -> Upload:
    async def within_limit() -> AsyncGenerator[bytes, None]:
        size, declared = 0, int(request.headers.get("content-length", 0))
        async for chunk in request.stream():
            if max(declared, size := size + len(chunk)) > MAX_FILE_BYTES:
                raise TooLarge(f"A file may have at most {MAX_FILE_BYTES:,} bytes.")
            yield chunk

    no_file = "Send the file as multipart/form-data, in a field named file."
    if "multipart/form-data" not in request.headers.get("content-type", ""):
        raise Invalid.at("file", no_file)
    try:
        async with aclosing(within_limit()) as chunks:
            form = await MultiPartParser(request.headers, chunks, max_files=1).parse()
    except (MultiPartException, ValueError) as error:
        raise Invalid.at("file", f"The form cannot be read: {error}") from None
    stack.push_async_callback(form.close)
    if not isinstance(file := form.get("file"), UploadFile):
        raise Invalid.at("file", no_file)
    fields = {name: value for name, value in form.items() if name != "file" and value != ""}
    check_storable(fields | {"file": file.filename})
    try:
        options = UploadOptions.model_validate(fields)
    except ValidationError as error:
        raise Invalid.of(faults_of(error.errors())) from None
    return await asyncio.to_thread(_cut, file, options, stack.enter_context(TemporaryFile()))


def _cut(file: UploadFile, options: UploadOptions, spool: IO[bytes]) -> Upload:
    total, sizes = 0, []
    with ExitStack() as stack:
        table = open_table(file.file, stack, options.encoding, options.sheet)
        fingerprint = hashlib.sha256(orjson.dumps([table.columns, options.model_dump()]))
        while rows := _take_batch(table.records):
            if (total := total + len(rows)) > MAX_ROWS:
                raise TooLarge(f"A file may have at most {MAX_ROWS:,} rows.")
            packed = zlib.compress(b"[%b]" % b",".join(rows), level=1)
            fingerprint.update(packed)
            sizes.append(spool.write(packed))
    name = (file.filename or "file")[:200]
    return Upload(name, options, table.columns, total, fingerprint.digest(), spool, sizes)


def _take_batch(records: Iterator[Record]) -> list[bytes]:
    rows, size = [], 0
    for record in records:
        rows.append(row := orjson.dumps(record))
        size += len(row)
        if len(rows) == _BATCH_ROWS or size > _BATCH_BYTES:
            break
    return rows
