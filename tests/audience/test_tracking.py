import asyncio
import gzip
import json
from datetime import UTC, datetime, timedelta

import pytest
from segment.analytics import Client

from tests.audience.test_public_keys import signed
from tests.support.documents import delay, email, on_event, tag, workflow


async def with_client(api, calls, **options):
    failures = []

    def run():
        client = Client(
            api.project.secret_key,
            host=api.url,
            on_error=lambda error, _batch: failures.append(error),
            upload_interval=0.05,
            **options,
        )
        calls(client)
        if not client.sync_mode:
            client.shutdown()

    await asyncio.to_thread(run)
    assert failures == []


async def send(api, *calls, key=None, headers=None):
    answer = await api.http.post(
        "/v1/batch",
        content=json.dumps({"batch": calls}),
        auth=(key or api.project.secret_key, ""),
        headers=headers,
    )
    assert answer.status_code == 200, answer.text
    return [error["path"] for error in answer.json()["errors"]]


def track(user=None, **fields):
    return {"type": "track", "event": "paid", "userId": user, **fields}


@pytest.mark.parametrize("options", [{"gzip": True}, {"sync_mode": True}])
async def test_the_official_client(api, options):
    await api.publish(workflow(tag("bought"), trigger=on_event("Order Paid")))
    await api.advance(days=30)

    def calls(client):
        client.track(anonymous_id="7", event="Order Paid", properties={"total": 15.5})
        client.identify(42, {"email": "Ana@Example.com", "phone": "5555 0142", "plan": "pro"})
        client.alias(7, 42)
        client.page(42, name="Pricing")
        client.group(42, "shop")
        client.track(43, "Order Paid", timestamp=datetime.now(UTC) - timedelta(days=3))

    await with_client(api, calls, **options)
    await api.settle()
    ana, old = await api.get("/subscribers/7"), await api.get("/subscribers/43")
    assert (ana["external_id"], ana["email"], ana["phone"], ana["attributes"], ana["tags"]) == (
        *("42", "Ana@example.com", "+50255550142"),
        *({"plan": "pro"}, ["bought"]),
    )
    assert old["tags"] == []
    events = {one["name"]: one["data"] for one in await api.items("/events", subscriber="42")}
    assert events == {"Order Paid": {"total": 15.5}, "Page Viewed": {"name": "Pricing"}}


async def test_a_message_id_counts_once(api):
    call = track("ana", messageId="m1")
    await asyncio.gather(send(api, call, call), send(api, call), send(api, track("ana")))
    await send(api, call)
    assert len(await api.items("/events")) == 2


async def test_a_bad_call_never_costs_its_batch(api):
    bad = [
        "text",
        {"type": "nonsense", "userId": "ana"},
        track(),
        track("ana", event=None),
        track("ana", properties=[1]),
        track("ana", properties={"x": "\0"}),
        track("ana", properties={"x": "\ud83d"}),
        track("ana", properties={"\ud83d": float("nan")}),
        track("ana", properties={"x": float("nan")}),
        track("ana", properties={"x": 2**70}),
        track("ana", properties={"x": "x" * 200_000}),
        track("ana", timestamp="yesterday"),
        track("ana", timestamp="0001-01-01T00:00:00Z"),
        {"type": "identify", "userId": "ana", "traits": {"x": "x" * 200_000}},
        {"type": "identify", "userId": "ana", "traits": {"email": "?", "": 1, "name": "Ana"}},
    ]
    refused = {int(path.split(".")[1]) for path in await send(api, *bad, track("ana"))}
    assert refused == set(range(len(bad)))
    assert len(await api.items("/events")) == 1
    assert (await api.get("/subscribers/ana"))["name"] == "Ana"


async def test_identifying_keeps_devices_opt_outs_history_and_runs(api):
    app = {"key": api.project.public_key}
    await api.put("/subscribers/cust-41", {"email": "ana@example.com"})
    await api.put("/subscribers/cust-41/consent", {"channel": "email", "subscribed": False})
    await api.post("/subscribers/cust-41/devices", {"token": "a", "platform": "ios"})
    await api.post("/subscribers/anon-9/devices", {"token": "b", "platform": "web"}, **app)
    await api.publish(workflow(delay(), email(), trigger=on_event("paid")))
    await send(api, track(anonymousId="anon-9"), **app)
    await api.settle()

    await send(api, {"type": "identify", "userId": "cust-41", "anonymousId": "anon-9"})
    assert (await api.get("/subscribers/anon-9"))["external_id"] == "cust-41"
    assert len(await api.items("/subscribers/cust-41/devices")) == 2
    assert len(await api.items("/events", subscriber="cust-41")) == 1
    assert [run["status"] for run in await api.items("/runs", subscriber="cust-41")] == ["waiting"]
    await api.advance(days=2)
    [delivery] = await api.items("/deliveries", subscriber="cust-41")
    assert (delivery["status"], "opted out" in delivery["reason"]) == ("skipped", True)


async def test_people_who_share_a_browser_stay_apart(api):
    await api.put("/subscribers/eva", {"email": "eva@example.com"})
    for user, browser in (("ana", "shared"), ("ben", "shared"), ("ben", "eva")):
        await send(api, {"type": "identify", "userId": user, "anonymousId": browser})
    assert [one["external_id"] for one in await api.items("/subscribers")] == ["eva", "ana", "ben"]
    assert (await api.get("/subscribers/shared"))["external_id"] == "ana"


async def test_a_chain_of_aliases_in_one_batch_ends_in_one_person(api):
    await send(api, track("a"), track("b"), track("c"))
    pairs = (("x", "a"), ("a", "b"), ("b", "c"), ("c", "a"))
    await send(api, *({"type": "alias", "previousId": old, "userId": new} for old, new in pairs))
    assert [one["external_id"] for one in await api.items("/subscribers")] == ["c"]
    assert len(await api.items("/events", subscriber="x")) == 3


async def test_a_public_write_key_needs_a_token_for_known_people(api):
    app = {"key": api.project.public_key}
    await api.add_people(2)
    own = signed((await api.post("/signing-secret"))["secret"], "p0")
    refused = [
        track("p0"),
        track("future"),
        track(anonymousId="p0"),
        {"type": "identify", "anonymousId": "v", "traits": {"email": "victim@example.com"}},
        {"type": "alias", "previousId": "v", "userId": "p0"},
    ]
    assert len(await send(api, *refused, track(anonymousId="v"), **app)) == len(refused)
    takeover = {"type": "alias", "previousId": "p1", "userId": "p0"}
    errors = await send(api, takeover, track("p0", anonymousId="v"), headers=own, **app)
    assert errors == ["batch.0.previousId"]
    assert [one["external_id"] for one in await api.items("/subscribers")] == ["p0", "p1"]
    assert len(await api.items("/events", subscriber="p0")) == 2


async def test_the_key_may_come_in_the_body_and_bad_bodies_are_refused(api):
    del api.http.headers["Authorization"]
    call = {"userId": "ana", "event": "paid"}
    assert (await api.http.post("/v1/track", json=call)).status_code == 401
    answer = await api.http.post("/v1/track", json=call | {"writeKey": api.project.secret_key})
    assert answer.json() == {"success": True, "errors": []}
    zipped = {"Content-Encoding": "gzip"}
    for body, status in (
        (b"{", 400),
        (gzip.compress(b"[]"), 400),
        (gzip.compress(bytes(2**24)), 413),
    ):
        assert (
            await api.http.post("/v1/batch", content=body, headers=zipped)
        ).status_code == status


async def test_a_full_plan_costs_only_the_calls_about_new_people(api):
    await api.add_people(1)
    plan = {"name": "Small", "limits": {"subscribers": 1}}
    await api.sql("UPDATE projects SET plan = $1 WHERE id = current_project()", plan)
    await api.sql("INSERT INTO usage (measure, period, amount) VALUES ('subscribers', '', 1)")
    calls = [
        {"type": "track", "event": "paid", "userId": id, "messageId": id} for id in ("new", "p0")
    ]
    answer = (await api.http.post("/v1/batch", json={"batch": calls})).json()
    assert [one["path"] for one in answer["errors"]] == ["batch.0"]
    assert [one["subscriber"] for one in await api.items("/events")] == ["p0"]
