import asyncio

import pytest

from rumbo.engine.records import MAX_DEPTH
from tests.support.circuit import on_record, save
from tests.support.documents import act, tag, where, workflow

POST = act("webhook.send")
ALL = ("insert", "update", "delete")


async def bodies(api):
    await api.settle()
    return [message["json"] for message in await api.messages()]


async def test_a_save_merges_fields_and_null_deletes_one(api):
    await save(api, "shop%2F41", total=5, note="rush")
    saved = await save(api, "shop%2F41", status="paid", note=None)
    assert saved == {"object": "order", "id": "shop/41", "fields": {"total": 5, "status": "paid"}}
    assert [one["id"] for one in await api.items("/objects/order/records")] == ["shop/41"]
    assert [one["key"] for one in await api.items("/objects")] == ["order", "subscriber"]
    await api.delete("/objects/order/records/shop%2F41")
    await api.get("/objects/order/records/shop%2F41", expect=404)
    await api.delete("/objects/order/records/shop%2F41", expect=404)


async def test_each_event_sends_the_envelope(api):
    await api.publish(workflow(POST, trigger=on_record("order", *ALL)))
    await save(api, total=5, actor="marta")
    await save(api, status="paid")
    await save(api, object="invoice", total=1)
    await api.call("DELETE", "/objects/order/records/A-1", {"actor": "luis"})
    assert await api.items("/deliveries") == [], "The save did the workflow's work."
    assert [
        (b["event"], b["object"], b["recordId"], b["firedBy"], b["data"]) for b in await bodies(api)
    ] == [
        ("insert", "order", "A-1", "marta", {"total": 5}),
        ("update", "order", "A-1", "Secret key", {"total": 5, "status": "paid"}),
        ("delete", "order", "A-1", "luis", {"total": 5, "status": "paid"}),
    ]


async def test_conditions_see_the_saved_the_previous_and_the_last_fields(api):
    paid = [where("record.status", "changed"), where("previous.status", "eq", "new")]
    await api.publish(workflow(POST, trigger=on_record("order", "update", conditions=paid)), "paid")
    large = [where("record.total", "gt", 100)]
    await api.publish(
        workflow(POST, trigger=on_record("order", "delete", conditions=large)), "gone"
    )
    records = [
        {"id": "1", "fields": {"status": "new", "total": 500}},
        {"id": "1", "fields": {"total": 600}},
        {"id": "1", "fields": {"status": "paid"}},
        {"id": 2, "fields": {"total": 1}},
    ]
    batch = {"records": records, "delete": ["1", "2", "3"]}
    assert await api.post("/objects/order/records/batch", batch) == {"count": 6}
    seen = sorted((body["event"], body["recordId"]) for body in await bodies(api))
    assert seen == [("delete", "1"), ("update", "1")]


async def test_a_batch_with_one_bad_record_saves_nothing(api):
    records = [{"id": "1"}, {"id": "2", "fields": {"text": "x" * 100_001}}]
    refusal = await api.post("/objects/order/records/batch", {"records": records}, expect=422)
    assert "'2'" in refusal["detail"]
    assert await api.items("/objects/order/records") == []


async def test_of_many_first_saves_at_once_one_is_the_insert(api):
    await api.publish(workflow(POST, trigger=on_record()))
    await asyncio.gather(*(save(api, **{f"f{n}": n}) for n in range(8)))
    assert sorted(body["event"] for body in await bodies(api)) == ["insert", *["update"] * 7]
    assert len((await api.get("/objects/order/records/A-1"))["fields"]) == 8


async def test_the_run_is_about_the_subscriber_at_the_path(api):
    await api.publish(workflow(tag("buyer"), POST, trigger=on_record(subscriber="record.customer")))
    await save(api, customer=41)
    [body] = await bodies(api)
    assert ((await api.get("/subscribers/41"))["tags"], body["object"]) == (["buyer"], "order")


async def test_subscribers_are_an_object_too(api):
    await api.publish(workflow(POST, trigger=on_record("subscriber", *ALL)))
    await api.put("/subscribers/ana", {"name": "Ana"})
    await save(api, "ana", "subscriber", email="ana@example.com")
    sent = await bodies(api)
    assert [(b["event"], b["data"]["email"]) for b in sent] == [
        ("insert", None),
        ("update", "ana@example.com"),
    ]
    await api.delete("/subscribers/ana")
    [erased] = await bodies(api)
    assert (erased["event"], erased["data"]) == ("delete", {"external_id": "ana"})


async def test_an_external_object_reports_only_keys_and_takes_no_condition(api):
    conditional = workflow(POST, trigger=on_record(conditions=[where("record.a", "exists")]))
    await api.publish(conditional)
    assert (
        "takes no condition"
        in (await api.put("/objects/order", {"external": True}, expect=409))["detail"]
    )
    await api.publish(
        workflow(act("webhook.send", payload="keys"), trigger=on_record("order", *ALL))
    )
    await api.put("/objects/order", {"external": True})
    urgent = act("task.create", title="T", urgent_if=[where("record.a", "exists")])
    for document in (conditional, workflow(urgent, trigger=on_record())):
        await api.put("/workflows/other", document)
        refusal = await api.post("/workflows/other/publish", expect=422)
        assert "An external object takes no condition" in refusal["detail"]

    await api.put("/objects/order/records/1", {"fields": {"a": 1}}, expect=422)
    await api.put("/objects/order/records/1", {"event": "update"})
    await api.delete("/objects/order/records/2")
    assert [(b["event"], b["data"]) for b in await bodies(api)] == [
        ("update", {"id": "1"}),
        ("delete", {"id": "2"}),
    ]


@pytest.mark.parametrize("object", ["order", "subscriber"])
async def test_rules_that_trigger_each_other_stop(api, object):
    again = act(
        "record.save", object="order", id="{{ record.id }}", fields={"n": "{{ trigger.depth }}"}
    )
    if object == "subscriber":
        again = act("subscriber.update", attributes={"n": "{{ trigger.depth }}"})
    await api.publish(workflow(again, trigger=on_record(object)))
    await save(api, object=object)
    await api.settle()
    assert [run["status"] for run in await api.items("/runs")] == ["completed"] * MAX_DEPTH
    assert [one["reason"] for one in await api.items("/refused-entries")] == ["depth"]


async def test_a_save_runs_several_actions_in_order(api):
    mark = act("record.save", object="order", id="{{ record.id }}", fields={"seen": True})
    await api.publish(workflow(POST, mark, POST, trigger=on_record("order", "insert")))
    await save(api, id="7", total=1)
    assert [body["data"] for body in await bodies(api)] == [
        {"total": 1},
        {"total": 1, "seen": True},
    ]
    assert (await api.get("/objects/order/records/7"))["fields"]["seen"] is True


async def test_an_incoming_webhook_starts_a_run(api):
    trigger = {
        "type": "webhook.inbound",
        "subscriber": "trigger.data.who",
        "conditions": [where("trigger.data.who", "exists")],
    }
    await api.publish(workflow(tag("heard"), trigger=trigger))
    url = (await api.get("/workflows/flow/inbound-address"))["url"]

    async def post(address=url, **options):
        request = api.http.build_request("POST", address, **options)
        del request.headers["Authorization"]
        return await api.http.send(request)

    for _ in range(2):
        answer = await post(json={"who": "ana"}, headers={"Idempotency-Key": "1"})
        assert (answer.status_code, answer.json()) == (202, {"count": 1})
    assert (await post(data={"who": "íñigo"})).json() == {"count": 1}
    assert (await post(json=[1])).json() == {"count": 0}
    assert (await post(content=b"<xml/>")).status_code == 400
    assert (await post(json={"who": "x" * 100_001})).status_code == 413
    assert (await post(url[:-1] + "é", json={})).status_code == 404
    await api.settle()
    assert [one["external_id"] for one in await api.items("/subscribers", tag="heard")] == [
        "ana",
        "íñigo",
    ]
    assert len(await api.items("/runs")) == 2

    renewed = (await api.post("/workflows/flow/inbound-address/renew"))["url"]
    assert (await post(json={})).status_code == 404
    await api.post("/workflows/flow/disable")
    assert (await post(renewed, json={})).status_code == 409


async def test_a_records_webhooks_can_be_put_in_order(api):
    await api.publish(workflow(POST, trigger=on_record("order", *ALL)))
    batch = {"records": [{"id": "1", "fields": {"n": n}} for n in range(3)], "delete": ["1"]}
    await api.post("/objects/order/records/batch", batch)
    by_time = {body["firedAt"]: (body["event"], body["data"]["n"]) for body in await bodies(api)}
    in_order = [by_time[at] for at in sorted(by_time)]
    assert in_order == [("insert", 0), ("update", 1), ("update", 2), ("delete", 2)]
