"""Links that work without signing in: the token says who may do what, and in which project."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from starlette.requests import Request

from rumbo.db.runtime import Tx
from rumbo.errors import NotFound, Refusal
from rumbo.vault import Vault
from rumbo.web.access import runtime_of


class Expired(Refusal):
    status = 410


def public_url(tx: Tx, path: str) -> str:
    return f"{tx.runtime.public_url}{path}"


@dataclass(frozen=True, slots=True)
class Tokens:
    """Makes a project's tokens where no transaction is open."""

    vault: Vault
    project_id: UUID

    def make(self, purpose: str, *values: object, expires_at: datetime | None = None) -> str:
        expiry = int(expires_at.timestamp()) if expires_at else 0
        return self.vault.make_token(purpose, self.project_id, (expiry, *values))


def make_token(tx: Tx, purpose: str, *values: object, expires_at: datetime | None = None) -> str:
    """Nobody can read or change the values, nor use the token for another purpose."""
    return Tokens(tx.runtime.vault, tx.project.id).make(purpose, *values, expires_at=expires_at)


async def open_project(request: Request, project_id: UUID) -> Tx:
    """The transaction of a request that has no credentials."""
    transaction = runtime_of(request).transaction(project_id)
    tx: Tx = await request.state.stack.enter_async_context(transaction)
    return tx


async def open_link(request: Request, purpose: str, token: str) -> tuple[Tx, list[Any]]:
    """The request's transaction and the token's values. It expires by the project's clock."""
    held = runtime_of(request).vault.read_token(purpose, token)
    if held is None:
        raise NotFound("This link is not valid. Check that it was copied whole.")
    project_id, (expiry, *values) = held
    tx = await open_project(request, project_id)
    if expiry and expiry < tx.now.timestamp():
        raise Expired("This link has expired.")
    return tx, values
