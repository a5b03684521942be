import re
import time

import jwt
import pytest

from rumbo.app import create_app

PHONE = {"token": "phone-1", "platform": "ios"}


def signed(secret, subject, lasts=600, **claims):
    claims = {"sub": subject, "exp": time.time() + lasts} | claims
    present = {name: value for name, value in claims.items() if value is not None}
    return {"X-Subscriber-Token": jwt.encode(present, secret, "HS256")}


async def tokens_of(api, external_id):
    return sorted(one["token"] for one in await api.items(f"/subscribers/{external_id}/devices"))


@pytest.fixture
def app(api):
    return {"key": api.project.public_key}


async def test_a_device_belongs_to_whoever_registered_it_last(api):
    await api.post("/subscribers/ana/devices", PHONE)
    await api.post("/subscribers/ben/devices", PHONE)
    await api.delete("/subscribers/ana/devices/phone-1")
    assert (await tokens_of(api, "ana"), await tokens_of(api, "ben")) == ([], ["phone-1"])
    await api.delete("/subscribers/ben/devices/phone-1")
    assert await tokens_of(api, "ben") == []


async def test_an_app_acts_as_a_visitor_and_is_told_nothing(api, app):
    await api.post("/subscribers/anon-9/devices", PHONE, **app)
    saved = await api.put("/subscribers/anon-9", {"attributes": {"theme": "dark"}}, **app)
    tagged = await api.post("/subscribers/anon-9/tags", {"add": ["beta"]}, **app)
    await api.post("/events", {"name": "opened", "subscriber": "anon-9"}, **app)
    assert saved == tagged == {"external_id": "anon-9"}
    visitor = await api.get("/subscribers/anon-9")
    assert (visitor["anonymous"], visitor["tags"]) == (True, ["beta"])
    assert await tokens_of(api, "anon-9") == ["phone-1"]
    for address in ({"email": "victim@example.com"}, {"phone": "+50255550142"}):
        await api.put("/subscribers/anon-9", address, expect=403, **app)


async def test_a_known_subscriber_needs_their_own_unexpired_token(api, app):
    await api.put("/subscribers/cust-41", {"name": "Ana"})
    secret = (await api.post("/signing-secret"))["secret"]
    assert (await api.get("/signing-secret"))["secret"] is None
    calls = [
        ("POST", "/subscribers/cust-41/devices", PHONE),
        ("DELETE", "/subscribers/cust-41/devices/phone-1", None),
        ("PUT", "/subscribers/cust-41", {"email": "ana@example.com"}),
        ("POST", "/subscribers/cust-41/tags", {"add": ["vip"]}),
        ("POST", "/events", {"name": "paid", "subscriber": "cust-41"}),
        ("POST", "/events/batch", {"events": [{"name": "paid", "subscriber": "cust-41"}]}),
    ]
    for call in calls:
        await api.call(*call, expect=403, **app)
        await api.call(*call, headers=signed(secret, "cust-42"), expect=403, **app)
        for token in (
            signed(secret, "cust-41", lasts=-600),
            signed(secret, "cust-41", exp=None),
            signed("x" * 64, "cust-41"),
        ):
            await api.call(*call, headers=token, expect=401, **app)
        await api.call(*call, headers=signed(secret, "cust-41"), **app)


async def test_a_rotated_secret_lasts_only_for_its_overlap(api, app):
    first = (await api.post("/signing-secret"))["secret"]
    await api.post("/signing-secret", {"overlap_seconds": 600})
    await api.put("/subscribers/ana", {}, headers=signed(first, "ana"), **app)
    await api.post("/signing-secret")
    await api.put("/subscribers/ana", {}, headers=signed(first, "ana"), expect=401, **app)


async def test_taking_a_future_customers_id_gains_a_stranger_nothing(api, app):
    await api.post("/subscribers/cust-42/devices", PHONE, **app)
    await api.put("/subscribers/cust-42", {"name": "Ben"})
    assert await tokens_of(api, "cust-42") == []
    await api.post("/subscribers/cust-42/devices", PHONE, expect=403, **app)


async def test_every_other_route_is_closed_to_a_public_key(api, app):
    for path, operations in create_app(None).openapi()["paths"].items():
        for method, operation in operations.items():
            is_open = operation.get("x-public-key") or operation.get("x-open-to-all")
            if path.startswith("/api/") and not is_open:
                address = re.sub(r"\{.*?\}", "1", path.replace("{command}", "pause"))
                await api.call(method, address.removeprefix("/api"), expect=403, **app)


async def test_other_origins_reach_only_the_routes_for_apps(api):
    async def preflight(method, path):
        headers = {
            "Origin": "https://shop.example",
            "Access-Control-Request-Method": method,
            "Access-Control-Request-Headers": "authorization,x-subscriber-token",
        }
        return (await api.http.options(path, headers=headers)).headers

    allowed = await preflight("PUT", "/api/subscribers/shop%2F41")
    assert allowed["access-control-allow-origin"] == "*"
    assert "x-subscriber-token" in allowed["access-control-allow-headers"]
    assert "access-control-allow-credentials" not in allowed
    for call in (("GET", "/api/subscribers/ana"), ("POST", "/api/keys")):
        assert "access-control-allow-origin" not in await preflight(*call)
    refused = await api.http.post("/api/events", headers={"Origin": "https://shop.example"})
    assert (refused.status_code, refused.headers["access-control-allow-origin"]) == (422, "*")
