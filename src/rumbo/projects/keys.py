"""API keys. Only a hash is stored, so a key is shown once."""

import hashlib
import re
import secrets
from functools import cache, partial
from typing import Literal
from uuid import UUID

from starlette.requests import Request

from rumbo.db.runtime import Row, Tx
from rumbo.engine.project import Actor
from rumbo.web.callers import Caller, Claim, credential
from rumbo.web.permissions import PERMISSIONS

Ceiling = Literal["public", "secret"]

# A key names its project, so looking it up needs no view across projects.
_KEY = re.compile(r"rumbo_[psr]k_([0-9a-f]{32})[0-9a-f]{48}")


@cache
def scopes_under(ceiling: Ceiling) -> frozenset[str]:
    return frozenset(
        name
        for name, permission in PERMISSIONS.items()
        if permission.applies_to != "console" and (permission.public or ceiling == "secret")
    )


def _hash(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()


async def issue_key(
    tx: Tx, name: str, ceiling: Ceiling, scopes: list[str] | None = None
) -> tuple[Row, str]:
    """With no scopes of its own, a key has all that lie under its ceiling."""
    letter = ceiling[0] if scopes is None else "r"
    key = f"rumbo_{letter}k_{tx.project.id.hex}{secrets.token_hex(24)}"
    [row] = await tx.fetch(
        "INSERT INTO api_keys (name, ceiling, scopes, hash, hint) VALUES ($1, $2, $3, $4, $5)"
        " RETURNING *",
        *(name, ceiling, scopes, _hash(key), f"{key[:9]}…{key[-4:]}"),
    )
    return row, key


def claim_of_key(key: str) -> Claim | None:
    found = _KEY.fullmatch(key)
    return Claim(UUID(found[1]), partial(_verify, key)) if found else None


async def _verify(key: str, tx: Tx) -> Caller | None:
    row = await tx.fetchrow(
        """
        SELECT id, name, ceiling, scopes FROM api_keys
        WHERE project_id = $1 AND hash = $2 AND (revoked_at IS NULL OR revoked_at > now())
        """,
        *(tx.project.id, _hash(key)),
    )
    if row is None:
        return None
    key_id, name, ceiling, scopes = row
    held = scopes_under(ceiling) if scopes is None else scopes_under(ceiling).intersection(scopes)
    return Caller(Actor("key", str(key_id), name), held, public=ceiling == "public")


@credential
def _bearer_key(request: Request) -> Claim | None:
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    return claim_of_key(key.strip()) if scheme.lower() == "bearer" else None
