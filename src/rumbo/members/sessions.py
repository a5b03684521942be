"""A browser's session: a cookie that stands for an account, and a token against forged requests."""

import hashlib
import hmac
import secrets
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from uuid import UUID

from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.websockets import WebSocket
from yarl import URL

from rumbo.db.runtime import Runtime, Tx
from rumbo.engine.project import Actor
from rumbo.errors import Forbidden, NotFound, Unauthorized
from rumbo.members.roles import permissions_of
from rumbo.web.callers import Caller, Claim, credential
from rumbo.web.permissions import PERMISSIONS
from rumbo.work.sweep import every

COOKIE = "rumbo_session"
LIFETIME = timedelta(days=14)


@dataclass(frozen=True, slots=True, repr=False)
class Account:
    """The memberships, in any project, that have this address and this password."""

    email: str
    password_hash: str


def hash_token(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


def csrf_token(token: str) -> str:
    return hmac.new(token.encode(), b"csrf", "sha256").hexdigest()


async def open_session(runtime: Runtime, account: Account) -> str:
    token = secrets.token_urlsafe(32)
    await runtime.pool.execute(
        "INSERT INTO sessions (token_hash, email, password_hash, expires_at)"
        " VALUES ($1, $2, $3, now() + $4)",
        *(hash_token(token), account.email, account.password_hash, LIFETIME),
    )
    return token


async def close_session(runtime: Runtime, token: str) -> None:
    await runtime.pool.execute("DELETE FROM sessions WHERE token_hash = $1", hash_token(token))


def set_cookie(request: Request, response: Response, token: str) -> None:
    public_url = request.app.state.runtime.settings.public_url or ""
    response.set_cookie(
        COOKIE,
        token,
        max_age=int(LIFETIME.total_seconds()),
        httponly=True,
        samesite="lax",
        secure=request.url.scheme == "https" or public_url.startswith("https:"),
    )


def _check_csrf(request: Request, token: str) -> None:
    if request.method not in ("GET", "HEAD"):
        sent = request.headers.get("x-csrf-token", "")
        if not hmac.compare_digest(sent.encode(), csrf_token(token).encode()):
            raise Forbidden("This request lacks the session's X-CSRF-Token. Reload the page.")


async def account_of(request: Request) -> Account:
    """For the few routes that concern no single project."""
    token = request.cookies.get(COOKIE, "")
    row = await request.app.state.runtime.pool.fetchrow(
        "SELECT email, password_hash FROM sessions WHERE token_hash = $1 AND expires_at > now()",
        hash_token(token),
    )
    if row is None:
        raise Unauthorized("Sign in first.")
    _check_csrf(request, token)
    return Account(*row)


def chosen_project(connection: HTTPConnection) -> UUID | None:
    """A link or a WebSocket cannot carry a header, so it names the project in its query."""
    named = connection.headers.get("x-rumbo-project") or connection.query_params.get("project")
    try:
        return UUID(named or "")
    except ValueError:
        return None


async def verify_session(token: str, tx: Tx) -> Caller | None:
    row = await tx.fetchrow(
        """
        SELECT m.id, m.name, m.roles,
               (SELECT jsonb_object_agg(r.name, r.permissions) FROM roles r
                WHERE r.project_id = m.project_id AND r.name = ANY(m.roles))
        FROM sessions s JOIN members m USING (email, password_hash)
        WHERE s.token_hash = $1 AND s.expires_at > now()
          AND m.project_id = current_project() AND m.active
        """,
        hash_token(token),
    )
    if row is None:
        return None
    member_id, name, roles, own_roles = row
    held = permissions_of(roles, own_roles or {})
    for_keys = frozenset(one for one in held if PERMISSIONS[one].applies_to == "api")
    return Caller(Actor("member", str(member_id), name), held - for_keys, for_keys=for_keys)


@credential
def _session_cookie(request: Request) -> Claim | None:
    has_key = request.headers.get("authorization", "").lower().startswith("bearer ")
    if has_key or not (token := request.cookies.get(COOKIE)):
        return None
    if (project_id := chosen_project(request)) is None:
        return None
    _check_csrf(request, token)
    return Claim(project_id, partial(verify_session, token))


async def identify_socket(socket: WebSocket) -> tuple[UUID, Caller]:
    """Any site can open a WebSocket with our cookie, so the browser's `Origin` must be ours."""
    runtime: Runtime = socket.app.state.runtime
    own_hosts = (socket.headers.get("host"), URL(runtime.settings.public_url or "").authority)
    is_ours = socket.headers.get("origin", "").partition("://")[2] in own_hosts
    token, project_id = socket.cookies.get(COOKIE), chosen_project(socket)
    if is_ours and token and project_id:
        try:
            async with runtime.transaction(project_id) as tx:
                if caller := await verify_session(token, tx):
                    return project_id, caller
        except NotFound:
            pass
    raise Unauthorized("Sign in first.")


@every(600)
async def _forget_what_has_expired(runtime: Runtime) -> None:
    for table in ("sessions", "access_links", "attempts"):
        await runtime.pool.execute(f"DELETE FROM {table} WHERE expires_at < now()")
