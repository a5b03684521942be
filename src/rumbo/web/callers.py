"""Who may be behind a request, and the kinds of credential that say so."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from uuid import UUID

from starlette.requests import Request

from rumbo.db.runtime import Tx
from rumbo.engine.project import Actor
from rumbo.hooks import Hook


@dataclass(frozen=True, slots=True)
class Caller:
    actor: Actor
    permissions: frozenset[str]
    public: bool = False
    """Its key ships inside an app, so anyone may be holding it."""
    for_keys: frozenset[str] = frozenset()
    """What a member holds that applies only to the API: they can pass it on, but not use it."""

    @property
    def grantable(self) -> frozenset[str]:
        return self.permissions | self.for_keys


@dataclass(frozen=True, slots=True)
class Claim:
    """The project that a request says it is for, and how to find out if that is true."""

    project_id: UUID
    verify: Callable[[Tx], Awaitable[Caller | None]]


authorized: Hook[[Request, Tx], None] = Hook()
"""Gets each request whose caller holds the permission, and may still refuse it."""

Credential = Callable[[Request], Claim | None]
CREDENTIALS: list[Credential] = []


def credential(read: Credential) -> Credential:
    """Registers a function that reads one kind of credential, if the request has it."""
    CREDENTIALS.append(read)
    return read
