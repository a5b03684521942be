import json

import pytest

from tests.support.documents import act, workflow
from tests.support.fcm import fcm_error
from tests.support.sending import run_for_all, statuses, went_on

PUSH = act("comms.send_push", title="Hola {{ subscriber.name }}", body="Tu pedido salió")


async def register(api, *tokens, who="ana", **fields):
    await api.put(f"/subscribers/{who}", {"name": "Ana"})
    for token in tokens:
        await api.post(f"/subscribers/{who}/devices", {"token": token, "platform": "ios", **fields})


async def tokens_of(api, who="ana"):
    return sorted(one["token"] for one in (await api.get(f"/subscribers/{who}/devices"))["items"])


async def test_every_device_gets_it_and_the_run_waits_for_the_last(api, fcm):
    await register(api, "phone", "tablet")
    await register(api, "installation", kind="fid")
    fcm.errors["tablet"] = [fcm_error(503, "UNAVAILABLE")]
    extra = {"link": "https://example.com/o/42", "image": "https://example.com/a.png"}
    await run_for_all(api, act("comms.send_push", **PUSH["config"], **extra, data={"order": 42}))
    assert (len(fcm.pushes), await went_on(api)) == (2, 0)

    await api.advance(seconds=30)
    assert (await went_on(api), await statuses(api), fcm.sign_ins) == (1, {"sent": 3}, 1)
    assert [push["fid"] for push in fcm.pushes if "fid" in push] == ["installation"]
    last = fcm.pushes[-1]
    assert (last["token"], last["notification"]["title"]) == ("tablet", "Hola Ana")
    assert last["data"] == {"order": "42", "link": extra["link"]}
    assert last["webpush"] == {"fcm_options": {"link": extra["link"]}}


@pytest.mark.parametrize(
    ("error", "dropped"),
    [
        ((404, "UNREGISTERED", "Words that nobody has seen before."), True),
        ((400, "INVALID_ARGUMENT", "Bad.", "message.token"), True),
        ((400, "INVALID_ARGUMENT", "The registration token is not valid", "message.data"), False),
        ((404, None, "Requested entity was not found."), False),
        ((403, "SENDER_ID_MISMATCH"), False),
        ((401, "THIRD_PARTY_AUTH_ERROR"), False),
    ],
)
async def test_a_token_is_dropped_by_the_code_and_never_by_the_words(api, fcm, error, dropped):
    await register(api, "good", "odd")
    fcm.errors["odd"] = [fcm_error(*error) for _ in range(3)]
    await run_for_all(api, PUSH)
    await api.advance(minutes=2)
    assert await tokens_of(api) == (["good"] if dropped else ["good", "odd"])
    assert (await statuses(api), await went_on(api)) == ({"sent": 1, "dead": 1}, 1)


async def test_no_device_fails_at_once(api, fcm):
    await register(api)
    await run_for_all(api, PUSH)
    [delivery] = await api.items("/deliveries")
    assert (delivery["attempts"], await went_on(api), fcm.requests) == (0, 1, [])
    assert "no device" in delivery["reason"]

    await run_for_all(api, PUSH | {"on_error": "pause"})
    assert (await api.items("/runs"))[0]["status"] == "paused_error"


async def test_a_quota_holds_the_connector_for_a_minute_at_no_cost_of_a_try(api, fcm):
    await register(api, "phone")
    fcm.errors["phone"] = [fcm_error(429, "QUOTA_EXCEEDED")]
    await run_for_all(api, PUSH)
    await api.advance(seconds=30)
    assert ((await api.get("/connectors/push"))["status"], fcm.pushes) == ("throttled", [])
    await api.advance(seconds=31)
    [delivery] = await api.items("/deliveries")
    assert (delivery["status"], delivery["attempts"]) == ("sent", 1)


async def test_a_queued_push_does_not_reach_the_phones_next_owner(api, fcm):
    await register(api, "phone")
    fcm.errors["phone"] = [fcm_error(500, "INTERNAL")]
    await run_for_all(api, PUSH)
    await register(api, "phone", who="beto")
    await api.advance(minutes=1)
    assert (fcm.pushes, await statuses(api), await went_on(api)) == ([], {"skipped": 1}, 1)


async def test_a_revoked_access_token_is_renewed_once(api, fcm):
    await register(api, "a", "b", "c")
    await run_for_all(api, PUSH)
    fcm.access_tokens.clear()
    await run_for_all(api, PUSH)
    assert (len(fcm.pushes), fcm.sign_ins) == (6, 2)


async def test_a_refused_key_holds_the_pushes_until_it_is_mended(api, fcm):
    await register(api, "a", "b")
    await api.put("/connectors/push", fcm.connector(key="revoked"))
    await run_for_all(api, PUSH)
    connector = await api.get("/connectors/push")
    assert (connector["status"], await statuses(api)) == ("broken", {"pending": 2})
    assert "invalid_grant" in connector["error"] and "PRIVATE" not in json.dumps(connector)
    assert (await api.post("/connectors/push/test"))["result"] == "failed"

    mended = fcm.connector()
    mended["config"]["service_account"] = json.dumps(mended["config"]["service_account"], indent=2)
    await api.put("/connectors/push", mended)
    await api.settle()
    assert await statuses(api) == {"sent": 2}
    assert (await api.post("/connectors/push/test"))["result"] == "connected"


async def test_what_fcm_would_refuse_is_refused_first(api, fcm):
    for account in ("{}", "not json", {"project_id": "p", "client_email": "e", "private_key": "k"}):
        refusal = await api.put("/connectors/x", fcm.connector(service_account=account), expect=422)
        assert refusal["errors"][0]["path"] == "config.service_account"
    draft = await api.put(
        "/workflows/x", workflow(act("comms.send_push", title="a", data={"from": 1}))
    )
    assert "'from'" in draft["problems"][0]["message"]

    await register(api, "phone")
    await run_for_all(api, act("comms.send_push", body="é" * 2100))
    [delivery] = await api.items("/deliveries")
    assert (delivery["status"], fcm.requests, await tokens_of(api)) == ("dead", [], ["phone"])
    assert "4,096 bytes" in delivery["reason"]
