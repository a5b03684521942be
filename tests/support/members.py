"""Members who are signed in, without the cost of a password."""

import secrets
from types import SimpleNamespace

from rumbo.members.sessions import COOKIE, Account, csrf_token, open_session
from tests.support.api import Api


def browser_of(api):
    """A client of the same server with no key, which keeps cookies. It is closed with `api`."""
    client = Api(api.url, api.project, api.runtime)
    del client.http.headers["Authorization"]
    close_the_rest = api.close

    async def close():
        await client.close()
        await close_the_rest()

    api.close = close
    return client


def use_session(client, session):
    client.http.headers["X-Rumbo-Project"] = session["project"]["id"]
    client.http.headers["X-CSRF-Token"] = session["csrf_token"]
    return session


async def sign_in(api, *roles, email=None, name="Ana Ruiz"):
    """An `Api` that calls as a new member of `api`'s project. Unknown roles are created."""
    account = Account(email or f"{secrets.token_hex(4)}@example.com", secrets.token_hex())
    own_roles = [role for role in roles if role != "owner"]
    member = await api.put(f"/members/{account.email}", {"name": name, "roles": own_roles})
    await api.sql(
        "UPDATE members SET password_hash = $2, roles = roles || $3 WHERE id = $1",
        *(member["id"], account.password_hash, ["owner"] * ("owner" in roles)),
    )
    token = await open_session(api.runtime, account)
    client = browser_of(api)
    client.http.cookies.set(COOKIE, token, domain=client.http.base_url.host)
    use_session(client, {"project": {"id": str(api.project.id)}, "csrf_token": csrf_token(token)})
    client.member = SimpleNamespace(id=member["id"], email=account.email, name=name)
    client.cookie = {"name": COOKIE, "value": token, "url": api.url}
    client.socket_headers = {"Cookie": f"{COOKIE}={token}", "Origin": api.url}
    return client
