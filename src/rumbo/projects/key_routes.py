from datetime import datetime
from typing import Annotated, Literal, Self

from fastapi import Request
from pydantic import Field, model_validator

from rumbo.db.runtime import Row, Tx
from rumbo.engine.model import Model, Name, example
from rumbo.errors import Conflict, Forbidden, Invalid, did_you_mean
from rumbo.projects.keys import Ceiling, issue_key, scopes_under
from rumbo.web.access import caller_of, requires
from rumbo.web.paging import Answer, Id, Page, Paging
from rumbo.web.permissions import PERMISSIONS, Permission, permission
from rumbo.web.routing import api_router

router = api_router("Keys")

Managing = Annotated[
    Tx, requires(permission("keys:manage", "Create, rotate and revoke API keys", "admin"))
]
Kind = Literal["public", "secret", "restricted"]


class NewKey(Model):
    model_config = example({"name": "Shop", "kind": "restricted", "scopes": ["events:write"]})

    name: Name
    kind: Kind
    ceiling: Ceiling = "secret"
    """For a restricted key: the kind within whose scopes it stays."""
    scopes: list[str] | None = Field(None, min_length=1, max_length=200)

    @model_validator(mode="after")
    def _scopes_are_for_restricted_keys(self) -> Self:
        if (self.kind == "restricted") != (self.scopes is not None):
            raise ValueError("A restricted key has scopes, and the other kinds have none.")
        return self


class Rotation(Model):
    model_config = example({"overlap_seconds": 3600})

    overlap_seconds: int = Field(0, ge=0, le=30 * 86_400)
    """How long the old key goes on working."""


class ApiKey(Answer):
    id: Id
    name: str
    kind: Kind
    ceiling: Ceiling
    scopes: list[str]
    hint: str
    created_at: datetime
    revoked_at: datetime | None


class IssuedKey(ApiKey):
    key: str
    """Shown only in this answer."""


def _describe(row: Row) -> dict[str, object]:
    kind = row["ceiling"] if row["scopes"] is None else "restricted"
    return {**row, "kind": kind, "scopes": sorted(row["scopes"] or scopes_under(row["ceiling"]))}


async def _issue(
    request: Request, tx: Tx, name: str, ceiling: Ceiling, scopes: list[str] | None
) -> IssuedKey:
    granted = set(scopes or scopes_under(ceiling))
    held = caller_of(request).grantable
    if beyond := sorted(granted - held):
        raise Forbidden(f"You cannot grant what you do not hold: {', '.join(beyond)}.")
    row, key = await issue_key(tx, name, ceiling, scopes)
    return IssuedKey.model_validate(_describe(row) | {"key": key})


@router.get("/keys")
async def list_keys(tx: Managing, paging: Paging) -> Page[ApiKey]:
    rows, cursor = await paging.fetch(tx, "SELECT * FROM api_keys k", {}, "k")
    return Page(items=[ApiKey.model_validate(_describe(row)) for row in rows], next=cursor)


@router.get("/keys/scopes")
async def list_scopes(_tx: Managing) -> Page[Permission]:
    """The scopes that a restricted key can have."""
    return Page(items=[PERMISSIONS[name] for name in sorted(scopes_under("secret"))])


@router.post("/keys", status_code=201)
async def create_key(request: Request, tx: Managing, new: NewKey) -> IssuedKey:
    ceiling = new.ceiling if new.kind == "restricted" else new.kind
    for position, scope in enumerate(new.scopes or ()):
        if scope not in scopes_under(ceiling):
            hint = did_you_mean(scope, scopes_under(ceiling))
            message = f"A {ceiling} key cannot have the scope '{scope}'.{hint}"
            raise Invalid.at(f"scopes.{position}", message)
    return await _issue(request, tx, new.name, ceiling, new.scopes)


@router.post("/keys/{id}/rotate", status_code=201)
async def rotate_key(
    request: Request, tx: Managing, id: Id, rotation: Rotation | None = None
) -> IssuedKey:
    """Makes a key with the same name and scopes, and revokes this one."""
    old = await tx.one("such key", "SELECT * FROM api_keys WHERE id = $1 FOR UPDATE", id)
    if old["revoked_at"]:
        raise Conflict("This key has been revoked or rotated already.")
    await _revoke(tx, id, rotation.overlap_seconds if rotation else 0)
    return await _issue(request, tx, old["name"], old["ceiling"], old["scopes"])


@router.delete("/keys/{id}", status_code=204)
async def revoke_key(tx: Managing, id: Id) -> None:
    await _revoke(tx, id, 0)


async def _revoke(tx: Tx, key_id: int, after_seconds: int) -> None:
    await tx.one(
        "such key",
        "UPDATE api_keys SET revoked_at = least(revoked_at, now() + $2 * interval '1 s')"
        " WHERE id = $1 RETURNING id",
        *(key_id, after_seconds),
    )
