"""Reading a request within limits, and refusing what could not be stored as it came."""

import asyncio
import math
from typing import Any
from urllib.parse import parse_qsl

from pydantic_core import from_json
from starlette.requests import Request

from rumbo.engine.yaml import read_yaml
from rumbo.errors import Invalid, Refusal, TooLarge

MAX_BODY_BYTES = 10_000_000
MAX_NESTING = 40


class CheckedRequest(Request):
    max_bytes = MAX_BODY_BYTES

    async def body(self) -> bytes:
        if not hasattr(self, "_body"):
            chunks, size = [], 0
            self._check_size(int(self.headers.get("content-length", 0)))
            async for chunk in self.stream():
                chunks.append(chunk)
                self._check_size(size := size + len(chunk))
            self._body = b"".join(chunks)
        return self._body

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
            check_storable(value)
            self._json = value
        return self._json


def read_form(body: bytes) -> dict[str, str]:
    try:
        form = dict(parse_qsl(body.decode(), keep_blank_values=True, errors="strict"))
    except ValueError:
        raise Refusal("The form is not in UTF-8.") from None
    check_storable(form)
    return form


def check_storable(value: Any, path: tuple[str | int, ...] = ()) -> None:
    problem = None
    if type(value) is str:
        if "\0" in value:
            problem = "Text cannot hold the character U+0000."
    elif type(value) is dict or type(value) is list:
        if len(path) >= MAX_NESTING:
            problem = f"Values may be nested at most {MAX_NESTING} deep."
        elif type(value) is dict and "\0" in "".join(value):
            problem = "A name cannot hold the character U+0000."
        else:
            for key, item in value.items() if type(value) is dict else enumerate(value):
                check_storable(item, (*path, key))
    elif type(value) is int and not -(2**63) <= value < 2**63:
        problem = "This number does not fit in 64 bits. Send it as text."
    elif type(value) is float and not math.isfinite(value):
        problem = "A number must be finite."
    if problem:
        raise Invalid.at(".".join(map(str, path)), problem)
