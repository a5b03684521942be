import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from tests.support.circuit import hire, open_task, resolve, save
from tests.support.documents import email, tag, where, workflow
from tests.support.members import sign_in

LARGE = [where("record.total", "gt", 1000)]
RULE = {
    "name": "Large orders",
    "object": "order",
    "conditions": LARGE,
    "task": {
        "title": "Approve {{ record.total }}",
        "assigned_role": "manager",
        "urgent_if": [where("record.total", "gt", 5000)],
        "due_in_minutes": 60,
    },
}
OLD, NEW = "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3", "whsec_NzY1NDMyMTBmZWRjYmE5ODc2NTQzMjEw"


def subscription(receiver, secret=None, **fields):
    endpoint = {"url": receiver.url, "secret": secret}
    return {"name": "ERP", "object": "order", "events": ["insert"], "endpoint": endpoint, **fields}


async def test_a_rule_is_a_workflow_that_can_be_switched_off(api, receiver):
    await hire(api)
    saved = await api.put(
        "/decision-rules/large", RULE | {"callback": {"url": receiver.url, "secret": "hush"}}
    )
    assert "hush" not in str([saved, await api.get("/workflows/large")])
    for id, total in (("1", 10), ("2", 9000), ("2", 9500)):
        await save(api, id, total=total)
    await api.settle()
    [task] = await api.items("/tasks")
    assert (task["title"], task["priority"], task["source"]) == (
        "Approve 9000",
        2,
        "rule Large orders",
    )
    await resolve(api, task)
    await api.advance(minutes=1)
    assert Webhook(b"hush").verify(receiver.requests[0].body, dict(receiver.requests[0].headers))

    await api.put("/decision-rules/large", RULE | {"enabled": False, "callback": saved["callback"]})
    await save(api, "3", total=2000)
    await api.settle()
    assert len(await api.items("/tasks")) == 1
    assert [one["enabled"] for one in await api.items("/decision-rules", object="order")] == [False]
    assert await api.items("/webhook-subscriptions") == []


async def test_faults_name_the_fields_of_the_form(api, receiver):
    bad = RULE | {"task": {"title": "{{Total}}"}, "conditions": [{"field": "record.a"}]}
    refusal = await api.put("/decision-rules/large", bad, expect=422)
    assert [fault["path"] for fault in refusal["errors"]] == ["conditions.0.operator"]
    refusal = await api.put("/decision-rules/large", bad | {"conditions": []}, expect=422)
    assert (refusal["errors"][0]["path"], "record.Total" in refusal["detail"]) == (
        "task.title",
        True,
    )
    refusal = await api.put(
        "/webhook-subscriptions/erp", subscription(receiver, endpoint={"url": "erp"}), expect=422
    )
    assert refusal["errors"][0]["path"] == "endpoint.url"
    assert await api.items("/workflows") == []


async def test_a_form_overwrites_nothing_else(api, receiver):
    await api.publish(workflow(tag("a")))
    await api.put("/decision-rules/flow", RULE, expect=409)
    await api.put("/connectors/erp", receiver.connector())
    await api.put("/webhook-subscriptions/erp", subscription(receiver), expect=409)
    await (await sign_in(api, "editor")).put("/decision-rules/large", RULE, expect=403)


async def test_trying_a_rule_shows_the_task_or_why_none_and_creates_nothing(api):
    await save(api, "small", total=20)
    await save(api, "large", total=6000)
    await api.put("/decision-rules/large", RULE)

    async def trial(id, **options):
        return await api.post("/decision-rules/large/test", {"record_id": id}, **options)

    task = (await trial("large"))["task"]
    assert (task["title"], task["priority"], task["assigned_role"]) == (
        "Approve 6000",
        2,
        "manager",
    )
    assert (await trial("small"))["reason"].endswith("condition 1: record.total is 20.")
    await trial("missing", expect=422)
    await api.post("/workflows/large/disable")
    assert (await trial("large"))["reason"] == "It is switched off."
    await api.settle()
    assert (
        await api.items("/tasks")
        == await api.items("/runs")
        == await api.items("/refused-entries")
        == []
    )


async def test_a_test_goes_out_even_if_a_save_would_not(api, receiver):
    await save(api, total=5)
    await api.put(
        "/webhook-subscriptions/erp", subscription(receiver, conditions=LARGE, enabled=False)
    )
    answer = await api.post("/webhook-subscriptions/erp/test", {"record_id": "A-1"})
    await api.settle()
    [request] = receiver.requests
    assert (answer["would_fire"], request.headers["X-Rumbo-Event"]) == (False, "test")
    assert (request.json["event"], request.json["data"]) == ("test", {"total": 5})
    assert request.json["subscriptionId"] == (await api.get("/webhook-subscriptions/erp"))["id"]


async def test_a_template_is_the_whole_body(api, receiver):
    await api.put(
        "/webhook-subscriptions/erp", subscription(receiver, template='{"n": "{{ record.name }}"}')
    )
    await save(api, name='a "b"')
    await api.settle()
    assert receiver.requests[0].json == {"n": 'a "b"'}


async def test_a_changed_secret_overlaps_for_a_day(api, receiver):
    await api.put("/webhook-subscriptions/erp", subscription(receiver, OLD))
    shown = await api.put("/webhook-subscriptions/erp", subscription(receiver, NEW))
    assert "whsec" not in str(shown)
    await api.put("/webhook-subscriptions/erp", subscription(receiver, endpoint=shown["endpoint"]))
    await save(api, "1")
    await api.advance(hours=24)
    await save(api, "2")
    await api.settle()
    during, after = ((request.body, dict(request.headers)) for request in receiver.requests)
    for secret, request in ((OLD, during), (NEW, during), (NEW, after)):
        Webhook(secret).verify(*request)
    with pytest.raises(WebhookVerificationError):
        Webhook(OLD).verify(*after)


async def test_rumbos_own_events_can_be_subscribed_to_and_do_not_echo(api, receiver):
    events = ["delivery.sent", "run.completed", "task.resolved", "subscriber.opted_out"]
    await api.put("/webhook-subscriptions/log", subscription(receiver, object=None, events=events))
    await api.add_people(1)
    await api.publish(workflow(email()))
    await api.start()
    await resolve(api, await open_task(api))
    await api.advance(minutes=1)
    await api.put("/subscribers/p0/consent", {"channel": "email", "subscribed": False})
    await api.settle()
    seen = {request.json["event"]: request.json["data"] for request in receiver.requests}
    assert (sorted(seen), len(receiver.requests)) == (sorted(events), 4)
    assert seen["delivery.sent"]["subscriber"] == seen["run.completed"]["subscriber"] == "p0"
    assert (seen["task.resolved"]["outcome"], seen["subscriber.opted_out"]["channel"]) == (
        "approve",
        "email",
    )
    assert (await api.post("/webhook-subscriptions/log/test", {}))["would_fire"]


async def test_a_form_warns_of_an_internal_address(api, receiver, runtime, monkeypatch):
    monkeypatch.setattr(runtime.network.guard, "allowed", set())
    rule = await api.put("/decision-rules/large", RULE | {"callback": {"url": receiver.url}})
    hook = await api.put("/webhook-subscriptions/erp", subscription(receiver))
    for saved, path in ((rule, "callback.url"), (hook, "endpoint.url")):
        warning = saved["warnings"][-1]
        assert (warning["path"], "RUMBO_ALLOWED_HOSTS" in warning["message"]) == (path, True)


async def test_a_form_does_not_take_a_connector_whose_key_starts_like_its_own(api, receiver):
    await api.put("/connectors/erp-payroll", receiver.connector())
    await api.put("/webhook-subscriptions/erp", subscription(receiver))
    taking = subscription(receiver, connector="erp-payroll")
    await api.put("/webhook-subscriptions/erp", taking, expect=409)


@pytest.mark.parametrize(("operator", "warnings"), [("gt", 0), ("neq", 1)])
async def test_a_field_that_the_condition_demands_needs_no_default(api, operator, warnings):
    await hire(api)
    rule = RULE | {"conditions": [where("record.total", operator, 1000)]}
    assert len((await api.put("/decision-rules/large", rule))["warnings"]) == warnings
