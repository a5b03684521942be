"""Refusals that a user can act on. The API answers them as RFC 9457 problems."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from heapq import nlargest
from itertools import pairwise

from pydantic import BaseModel, Field, field_validator
from pydantic_core import ErrorDetails


class Fault(BaseModel):
    """One thing that is wrong, and where."""

    path: str = Field(examples=["subscribers.3.email"])
    message: str = Field(examples=["An email address must have an @-sign."])

    @field_validator("path", "message")
    @classmethod
    def _abridged(cls, text: str) -> str:
        """They may quote what was sent, whatever its size."""
        return text if len(text) <= 1_000 else f"{text[:500]}…{text[-500:]}"


class Refusal(Exception):
    status = 400

    def __init__(self, detail: str, faults: Sequence[Fault] = ()) -> None:
        super().__init__(detail)
        self.detail = detail
        self.faults = faults


class Unauthorized(Refusal):
    status = 401


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class Invalid(Refusal):
    status = 422

    @classmethod
    def at(cls, path: str, message: str) -> "Invalid":
        return cls.of([Fault(path=path, message=message)])

    @classmethod
    def of(cls, faults: Sequence[Fault]) -> "Invalid":
        first = faults[0]
        more = f" (and {len(faults) - 1} more)" if len(faults) > 1 else ""
        where = f"{first.path}: " if first.path else ""
        return cls(f"{where}{first.message}{more}", faults)


class TooMany(Refusal):
    status = 429

    def __init__(self, detail: str, retry_after: int) -> None:
        super().__init__(detail)
        self.retry_after = retry_after
        """In seconds."""


class SetupError(Exception):
    """Rumbo cannot start as it is configured; the message tells the operator what to change."""


def faults_of(errors: Iterable[ErrorDetails], *prefix: str) -> list[Fault]:
    """Pydantic's errors, without the input that they echo: it may be a secret."""
    faults = []
    for error in errors:
        # Tags in angle brackets name a branch of a union, which is nothing the user wrote.
        parts = [str(part) for part in (*prefix, *error["loc"]) if not str(part).startswith("<")]
        message = error["msg"].removeprefix("Value error, ")
        if error["type"] == "extra_forbidden":
            message = "There is no such field."
        faults.append(Fault(path=".".join(parts), message=message))
    return faults


def did_you_mean(word: str, options: Iterable[str]) -> str:
    # A full comparison with each of a thousand steps, for each wrong link, would take minutes.
    pairs = set(pairwise(word := word[:200]))

    def likeness(option: str) -> float:
        return len(pairs.intersection(pairwise(option))) / (len(option) + len(word) + 1)

    close = get_close_matches(word, nlargest(20, options, likeness), n=1)
    return f" Did you mean '{close[0]}'?" if close else ""
