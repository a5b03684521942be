"""Reading a request within limits, and refusing what could not be stored as it came."""

import asyncio
import gzip
import math
import re
import zlib
from io import BytesIO
from typing import Any
from urllib.parse import parse_qsl

from pydantic_core import from_json
from starlette.requests import Request

from rumbo.engine.yaml import read_yaml
from rumbo.errors import Invalid, Refusal, TooLarge

MAX_BODY_BYTES = 10_000_000
MAX_NESTING = 40
MAX_VALUES = 1_000_000
MAX_INNER_VALUES = 120_000
"""In one item of a batch, or anything else that deep."""
MAX_NAMES = 10_000

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class CheckedRequest(Request):
    max_bytes = MAX_BODY_BYTES
    value_count = 0

    async def body(self) -> bytes:
        if not hasattr(self, "_body"):
            chunks, size = [], 0
            self._check_size(int(self.headers.get("content-length", 0)))
            async for chunk in self.stream():
                chunks.append(chunk)
                self._check_size(size := size + len(chunk))
            self._body = self._unpacked(b"".join(chunks))
        return self._body

    def _unpacked(self, body: bytes) -> bytes:
        if self.headers.get("content-encoding", "").lower() != "gzip":
            return body
        try:
            body = gzip.GzipFile(fileobj=BytesIO(body)).read(self.max_bytes + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise Refusal(f"The body is not valid gzip: {error}.") from None
        self._check_size(len(body))
        return body

    def stand_in_for_body(self, digest: bytes) -> None:
        """For a body that was streamed, so that an `Idempotency-Key` can still be checked."""
        self._body = digest

    def _check_size(self, size: int) -> None:
        if size > self.max_bytes:
            raise TooLarge(f"The body may have at most {self.max_bytes:,} bytes.")

    async def json(self) -> Any:
        if not hasattr(self, "_json"):
            body = await self.body()
            try:
                if self.scope.get("is_yaml"):
                    value = await asyncio.to_thread(read_yaml, body)
                else:
                    value = from_json(body.removeprefix(b"\xef\xbb\xbf"))
            except ValueError as error:
                raise Refusal(f"The body is not valid JSON: {error}.") from None
            self._json, self.value_count = value, check_storable(value)
        return self._json


def read_form(body: bytes) -> dict[str, str]:
    try:
        form = dict(parse_qsl(body.decode(), keep_blank_values=True, errors="strict"))
    except ValueError:
        raise Refusal("The form is not in UTF-8.") from None
    check_storable(form)
    return form


class _Unstorable(Exception):
    """Its arguments are the path to the value, and then what is wrong with it."""


def check_storable(value: Any) -> int:
    """Returns how many values it holds."""
    try:
        return _count(value, 0)
    except _Unstorable as error:
        *path, problem = error.args
        raise Invalid.at(".".join(map(str, path)), problem) from None


def _count(value: Any, depth: int) -> int:
    kind = type(value)
    if kind is str:
        if ("\0" in value or not value.isascii()) and (found := _UNSTORABLE.search(value)):
            raise _Unstorable(f"Text cannot hold the character U+{ord(found[0]):04X}.")
    elif kind is dict or kind is list:
        return _count_inside(value, depth + 1)
    elif kind is int and not -(2**63) <= value < 2**63:
        raise _Unstorable("This number does not fit in 64 bits. Send it as text.")
    elif kind is float and not math.isfinite(value):
        raise _Unstorable("A number must be finite.")
    return 1


def _count_inside(value: dict[str, Any] | list[Any], depth: int) -> int:
    if depth > MAX_NESTING:
        raise _Unstorable(f"Values may be nested at most {MAX_NESTING} deep.")
    if isinstance(value, dict):
        if len(value) > MAX_NAMES:
            raise _Unstorable(f"An object may have at most {MAX_NAMES:,} names.")
        if found := _UNSTORABLE.search("".join(value)):
            raise _Unstorable(f"A name cannot hold the character U+{ord(found[0]):04X}.")
    count, most = 1, MAX_VALUES if depth <= 2 else MAX_INNER_VALUES
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        try:
            count += _count(item, depth)
        except _Unstorable as error:
            raise _Unstorable(key, *error.args) from None
        if count > most:
            raise _Unstorable(f"This may hold at most {most:,} values.")
    return count
