"""Whom a public key may act as. It ships inside apps, so anyone may be holding it."""

import secrets
from collections.abc import Collection
from datetime import timedelta

import jwt
from starlette.requests import Request

from rumbo.audience.subscribers import ensure_subscribers
from rumbo.db.runtime import Tx
from rumbo.errors import Forbidden, Unauthorized
from rumbo.web.access import caller_of
from rumbo.web.apps import SUBSCRIBER_TOKEN

_CLOCK_SKEW = timedelta(seconds=30)


async def issue_signing_secret(tx: Tx, overlap: timedelta) -> str:
    """Earlier secrets go on working for `overlap`."""
    secret = f"rumbo_ss_{secrets.token_hex(32)}"
    await tx.execute(
        """
        WITH earlier AS (
            UPDATE signing_secrets SET revoked_at = least(revoked_at, now() + $2)
            WHERE project_id = current_project()
        )
        INSERT INTO signing_secrets (sealed) VALUES ($1)
        """,
        *(tx.runtime.vault.seal(secret), overlap),
    )
    return secret


async def signed_in(request: Request, tx: Tx) -> str | None:
    """The external id that the customer's server has vouched for, if the request has a token."""
    token = request.headers.get(SUBSCRIBER_TOKEN)
    if not token:
        return None
    reason = "This project has no signing secret."
    for (sealed,) in await tx.fetch(
        "SELECT sealed FROM signing_secrets WHERE project_id = current_project()"
        " AND (revoked_at IS NULL OR revoked_at > now())"
    ):
        secret = tx.runtime.vault.unseal(sealed)
        try:
            claims = jwt.decode(
                token, secret, ["HS256"], {"require": ["sub", "exp"]}, leeway=_CLOCK_SKEW
            )
        except jwt.InvalidSignatureError:
            reason = "It was not signed with this project's signing secret."
        except jwt.InvalidTokenError as error:
            reason = f"{error}."
            break
        else:
            return str(claims["sub"]).strip()
    raise Unauthorized(f"The {SUBSCRIBER_TOKEN} is not valid. {reason}")


async def admit(request: Request, tx: Tx, external_ids: Collection[str]) -> bool:
    """Refuses unless the caller may act as all of them. True if it has proved who they are."""
    if not caller_of(request).public:
        return True
    own = await signed_in(request, tx)
    strangers = set(external_ids) - {own}
    if known := await known_among(tx, strangers):
        raise needs_token(f"act as '{min(known)}'")
    if own is not None and own in external_ids:
        await mark_known(tx, (await ensure_subscribers(tx, [own])).values())
    return not strangers


def needs_token(action: str) -> Forbidden:
    return Forbidden(f"To {action}, a public key needs that subscriber's {SUBSCRIBER_TOKEN}.")


async def known_among(tx: Tx, external_ids: Collection[str]) -> set[str]:
    """Those that lead to a known subscriber. Any that are new become anonymous subscribers."""
    if not external_ids:
        return set()
    ids = await ensure_subscribers(tx, external_ids, anonymous=True)
    # Locked, so that nobody becomes known between this check and the caller's change.
    rows = await tx.fetch(
        "SELECT id, anonymous FROM subscribers WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE",
        list(ids.values()),
    )
    anonymous = {row["id"] for row in rows if row["anonymous"]}
    return {external_id for external_id, id in ids.items() if id not in anonymous}


async def mark_known(tx: Tx, ids: Collection[int]) -> None:
    """From now on a public key needs a token to act as them."""
    await tx.execute(
        "UPDATE subscribers SET anonymous = false WHERE id = ANY($1) AND anonymous", list(ids)
    )
