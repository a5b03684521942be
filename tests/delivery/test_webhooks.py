import asyncio
import hmac
from datetime import datetime, timedelta

import pytest
from standardwebhooks import Webhook

from rumbo.providers.guard import Guard, InternalAddress, is_public
from tests.support.documents import act, tag, workflow
from tests.support.receiver import Receiver

SECRET = "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3"


async def send_one(api, connector, **config):
    await api.put("/connectors/crm", connector)
    await api.add_people(1)
    await api.publish(workflow(act("webhook.send", **config), tag("after")))
    await api.start()
    await api.settle()
    return (await api.items("/deliveries"))[0]


@pytest.mark.parametrize("secret", [SECRET, "a plain phrase"])
async def test_a_webhook_is_signed_both_ways(api, receiver, secret):
    connector = receiver.connector(secret=secret, method="PUT", headers={"X-Api-Key": "k"})
    delivery = await send_one(api, connector)
    [request] = receiver.requests
    headers = request.headers
    signature = hmac.new(secret.encode(), request.body, "sha256").hexdigest()
    assert headers["X-Rumbo-Signature"] == f"sha256={signature}"
    verifier = Webhook(secret if secret == SECRET else secret.encode())
    body = verifier.verify(request.body, dict(headers))
    assert list(body) == [
        "event",
        "object",
        "recordId",
        "subscriptionId",
        "firedAt",
        "firedBy",
        "data",
    ]
    assert (body["object"], body["recordId"], body["data"]["name"]) == (
        "subscriber",
        "p0",
        "Person 0",
    )
    assert (request.method, headers["X-Api-Key"]) == ("PUT", "k")
    assert headers["X-Rumbo-Delivery"] == headers["webhook-id"] == delivery["id"]


async def test_the_keys_payload_holds_no_personal_data(api, receiver):
    await send_one(api, receiver.connector(), payload="keys")
    assert receiver.requests[0].json["data"] == {"external_id": "p0"}


async def test_failures_climb_the_ladder_and_can_be_retried_by_hand(api, receiver):
    receiver.answer(500, "\0" + "x" * 9000)
    delivery = await send_one(api, receiver.connector())
    assert (await api.get("/subscribers/p0"))["tags"] == ["after"]
    waits = []
    while delivery["status"] == "failed":
        now = datetime.fromisoformat((await api.get("/clock"))["now"])
        due = datetime.fromisoformat(delivery["next_attempt_at"])
        waits.append(round((due - now) / timedelta(minutes=1)))
        await api.post("/clock", {"to": delivery["next_attempt_at"]})
        delivery = await api.get(f"/deliveries/{delivery['id']}")
    assert waits == [1, 5, 15, 60, 240]
    assert (delivery["status"], delivery["attempts"], delivery["response_code"]) == ("dead", 6, 500)
    assert len(delivery["response"]) == 3999
    assert len({(one.headers["webhook-id"], one.body) for one in receiver.requests}) == 1

    for status, outcome in ((500, "dead"), (204, "sent")):
        receiver.answer(status)
        await api.post(f"/deliveries/{delivery['id']}/retry")
        await api.settle()
        assert (await api.get(f"/deliveries/{delivery['id']}"))["status"] == outcome
    await api.post(f"/deliveries/{delivery['id']}/retry", expect=409)


async def test_retry_after_is_honoured_at_no_cost_of_a_try(api, receiver):
    receiver.answer(429, Retry_After="120")
    delivery = await send_one(api, receiver.connector())
    assert (delivery["status"], delivery["attempts"]) == ("pending", 0)
    receiver.answer(200)
    await api.advance(seconds=100)
    assert len(receiver.requests) == 1
    await api.advance(seconds=20)
    assert len(receiver.requests) == 2


async def test_a_receiver_that_hangs_times_out(api, receiver):
    released = asyncio.Event()

    async def hang(request):
        await released.wait()
        return await Receiver().respond(request)

    receiver.respond = hang
    delivery = await send_one(api, receiver.connector(timeout_seconds=0.2))
    released.set()
    assert (delivery["status"], "Timeout" in delivery["reason"]) == ("failed", True)


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.169.254", "100.64.0.1"),
        *("0.0.0.0", "224.0.0.1", "255.255.255.255", "127.1", "2130706433", "::1", "::"),
        *("fe80::1%eth0", "fc00::1", "ff02::1", "::ffff:10.0.0.1", "::10.0.0.1", "2002:a00:1::"),
        *("64:ff9b::a00:1", "2001:0:4136:e378:8000:63bf:f5ff:fffe", "fec0::1"),
    ],
)
def test_internal_addresses(address):
    assert not is_public(address)


@pytest.mark.parametrize(
    "address", ["8.8.8.8", "172.32.0.1", "2606:4700::1111", "64:ff9b::808:808"]
)
def test_public_addresses(address):
    assert is_public(address)


def test_the_guard_checks_every_address_of_a_name_and_honours_the_list():
    guard = Guard(["N8N.intranet", " 10.0.0.5:5678", "[fd00::5]:80"])
    guard.check("n8n.intranet", 443, ["10.9.9.9"])
    guard.check("10.0.0.5", 5678, ["10.0.0.5"])
    guard.check("fd00::5", 80, ["fd00::5"])
    with pytest.raises(InternalAddress):
        guard.check("10.0.0.5", 22, ["10.0.0.5"])
    with pytest.raises(InternalAddress):
        guard.check("mixed.example", 443, ["8.8.8.8", "10.0.0.1"])


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "127.1", "0x7f000001"])
async def test_an_internal_receiver_is_not_dialled(api, receiver, runtime, monkeypatch, host):
    monkeypatch.setattr(runtime.network.guard, "allowed", set())
    delivery = await send_one(api, receiver.connector(url=f"http://{host}:{receiver.port}/"))
    assert delivery["reason"].startswith(f"Internal address not allowed: {host}")
    assert "RUMBO_ALLOWED_HOSTS" in delivery["reason"]
    assert (delivery["status"], receiver.requests) == ("failed", [])


async def test_a_redirect_passes_the_guard_too(api, receiver, runtime, monkeypatch):
    monkeypatch.setattr(runtime.network.guard, "allowed", {f"127.0.0.1:{receiver.port}"})
    async with Receiver() as inner:
        receiver.answer(307, Location=inner.url)
        delivery = await send_one(api, receiver.connector(headers={"X-Api-Key": "k"}))
        assert ("Internal address" in delivery["reason"], inner.requests) == (True, [])

        runtime.network.guard.allowed.add(f"127.0.0.1:{inner.port}")
        await api.advance(minutes=1)
        [request] = inner.requests
        assert (request.body, "X-Api-Key" in request.headers) == (receiver.requests[0].body, False)


async def test_a_proxy_in_the_environment_is_not_used(api, receiver, monkeypatch):
    async with Receiver() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        await send_one(api, receiver.connector())
        assert (len(receiver.requests), proxy.requests) == (1, [])


async def test_a_mail_host_passes_the_same_guard(api, mail, runtime, monkeypatch):
    monkeypatch.setattr(runtime.network.guard, "allowed", set())
    await api.put("/connectors/mail", mail.connector())
    await api.add_people(1)
    await api.publish(workflow(act("comms.send_email", subject="Hi", text="Hi")))
    await api.start()
    await api.settle()
    assert "RUMBO_ALLOWED_HOSTS" in (await api.get("/connectors/mail"))["error"]
    assert mail.connections == 0
