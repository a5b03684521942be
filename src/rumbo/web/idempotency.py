"""A POST with an `Idempotency-Key` takes effect once; repeats get the first answer."""

import hashlib
from datetime import timedelta

from starlette.requests import Request
from starlette.responses import Response

from rumbo.db.runtime import Tx
from rumbo.errors import Conflict, Invalid
from rumbo.work.sweep import expire_rows

_LONGEST_KEY = 255

expire_rows("idempotency_keys", after=timedelta(days=1))


class Replay(Exception):
    def __init__(self, response: Response) -> None:
        self.response = response


async def claim_idempotency_key(request: Request, tx: Tx) -> None:
    """It is stored in the request's own transaction: a twin waits here for that to end."""
    key = request.headers.get("idempotency-key")
    if request.method != "POST" or not key:
        return
    if len(key) > _LONGEST_KEY:
        raise Invalid.at("Idempotency-Key", f"It may have at most {_LONGEST_KEY} characters.")
    # A public key must not be handed what a secret one was told.
    key_hash = hashlib.sha256(f"{request.state.caller.public} {key}".encode()).digest()
    target = f"{request.url.path}?{request.url.query}\n".encode()
    request_hash = hashlib.sha256(target + await request.body()).digest()
    if await tx.fetchval(
        "INSERT INTO idempotency_keys (key_hash, request_hash) VALUES ($1, $2)"
        " ON CONFLICT DO NOTHING RETURNING true",
        *(key_hash, request_hash),
    ):
        request.state.idempotency_key = key_hash
        return
    first = await tx.one(
        "such request any more",
        "SELECT request_hash, answer FROM idempotency_keys"
        " WHERE project_id = current_project() AND key_hash = $1",
        key_hash,
    )
    if first["request_hash"] != request_hash:
        raise Conflict("This Idempotency-Key was used for a different request.")
    status, body = tx.runtime.vault.unseal(first["answer"])
    raise Replay(Response(body, status, {"Idempotent-Replayed": "true"}, "application/json"))


async def remember_answer(request: Request, response: Response) -> None:
    if key_hash := getattr(request.state, "idempotency_key", None):
        tx: Tx = request.state.tx
        # Sealed, as some answers hold a secret that is shown once.
        answer = tx.runtime.vault.seal([response.status_code, bytes(response.body).decode()])
        await tx.execute(
            "UPDATE idempotency_keys SET answer = $2"
            " WHERE project_id = current_project() AND key_hash = $1",
            *(key_hash, answer),
        )
