"""The names that users' programs rely on, as such a program uses them on a real `rumbo serve`."""

import hashlib
import hmac
from datetime import datetime, timedelta

import pytest
from standardwebhooks import Webhook

from tests.support.api import Api, eventually
from tests.support.documents import act, delay, email, on_event, step, tag, where, workflow
from tests.support.processes import Installation

WELCOME = """
format: 1
name: Welcome
trigger: {type: event, event: signed_up, conditions: []}
steps:
  - id: greet
    actions:
      - action_type: comms.send_email
        config: {subject: "Hola {{ subscriber.name | default: 'de nuevo' }}", html: "<p>Hi.</p>"}
      - action_type: flow.wait_until
        config: {time: "09:00"}
      - action_type: flow.condition
        config:
          conditions: [{field: subscriber.tags, operator: contains, value: vip}]
          on_true_step: vip
          on_false_step: done
  - id: vip
    actions: [{action_type: webhook.send, config: {connector: crm}}]
  - id: done
    actions: [{action_type: flow.end, config: {status: completed}}]
"""
ANA = {
    "email": "ana@example.com",
    "phone": "+50255550142",
    "name": "Ana",
    "timezone": "America/Guatemala",
    "locale": "es",
    "tags": ["vip"],
    "attributes": {"plan": "pro", "city": "Cobán"},
}


@pytest.fixture(scope="module")
def rumbo(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("contract")) as installation:
        installation.url = installation.serve().url
        yield installation


@pytest.fixture
async def api(rumbo):
    client = Api(rumbo.url, rumbo.create_project("--test"))
    yield client
    await client.close()


def has(answer, **fields):
    assert {name: answer[name] for name in fields} == fields


async def finished(api, path):
    await api.advance()
    job = await api.get(path)
    has(job, status="completed")
    return job


async def test_a_journey_from_an_event_to_a_signed_webhook(api, mail, receiver):
    assert (await api.http.get("/healthz")).status_code == 200
    smtp = mail.connector(from_name="Shop", connections=2, rate_per_second=50)
    has(await api.put("/connectors/mail", smtp), key="mail", type="smtp")
    hook = {"method": "POST", "headers": {"X-Shop": "7"}, "timeout_seconds": 5, "max_attempts": 1}
    await api.put("/connectors/crm", receiver.connector(secret="as typed", **hook))
    yaml = {"Content-Type": "application/yaml"}
    await api.http.put("/api/workflows/welcome", content=WELCOME, headers=yaml)
    has(await api.post("/workflows/welcome/publish"), version=1, warnings=[])
    await api.post("/clock", {"to": "2090-01-01T00:00:00Z"})
    has(await api.put("/subscribers/ana", ANA), external_id="ana", **ANA)
    rehearsal = await api.post("/workflows/welcome/rehearsals", {"audience": {"all": True}})
    has(
        await finished(api, f"/rehearsals/{rehearsal['id']}"),
        steps={"greet": 1, "vip": 1, "done": 0},
    )

    await api.event("signed_up", "ana", via="web")
    await eventually(lambda: mail.raw)
    await api.event("signed_up", "ana")
    await api.advance()
    [run] = await api.items("/runs", workflow="welcome", subscriber="ana")
    has(run, status="waiting", step="greet", wake_at="2090-01-01T15:00:00Z", error=None)
    has(run["context"]["trigger"], data={"via": "web"})
    assert [message["Subject"] for message in mail.messages] == ["Hola Ana"]

    receiver.answer(500)
    await api.advance(days=1)
    [dead] = await api.items("/deliveries", subscriber="ana", status="dead")
    has(dead, channel="webhook", attempts=1, next_attempt_at=None)
    receiver.answer(200)
    await api.post(f"/deliveries/{dead['id']}/retry")
    await api.advance()
    await api.post(f"/deliveries/{dead['id']}/retry", expect=409)
    first, again = receiver.requests
    signature = hmac.new(b"as typed", again.body, hashlib.sha256).hexdigest()
    assert again.headers["X-Rumbo-Signature"] == f"sha256={signature}"
    assert again.headers["X-Rumbo-Delivery"] == first.headers["X-Rumbo-Delivery"]
    body = Webhook(b"as typed").verify(again.body, dict(again.headers))
    assert {*body} == {
        "event",
        "object",
        "recordId",
        "subscriptionId",
        "firedAt",
        "firedBy",
        "data",
    }
    has(again.headers, **{"X-Rumbo-Event": body["event"], "X-Rumbo-Object": body["object"]})
    has(body["data"], **ANA)


async def test_people_and_audiences(api):
    await api.post("/subscribers/batch", {"subscribers": [{"external_id": "ana", **ANA}]})
    await api.put("/subscribers/ana", {"attributes": {"plan": None, "n": 1}, "tags": ["new"]})
    await api.post("/subscribers/ana/tags", {"add": ["vip"], "remove": ["new"]})
    changed = {"attributes": {"city": "Cobán", "n": 1}, "tags": ["vip"]}
    has(await api.get("/subscribers/ana"), **ANA | changed)
    await api.post("/subscribers/ana/devices", {"token": "a:b", "platform": "android"})
    await api.delete("/subscribers/ana/devices/a:b")
    opt_out = {"channel": "email", "topic": "offers", "subscribed": False}
    await api.put("/subscribers/ana/consent", opt_out)

    public = {"key": api.project.public_key}
    await api.put("/subscribers/anon-9", {"attributes": {"n": 1}}, **public)
    await api.put("/subscribers/anon-9", {"email": "x@example.com"}, expect=403, **public)
    await api.post("/subscribers/ana/tags", {"add": ["x"]}, expect=403, **public)
    for call, body in {
        "identify": {"traits": {"name": "Ben", "plan": "free"}},
        "alias": {"previousId": "anon-9"},
        "track": {"event": "paid"},
    }.items():
        auth = (api.project.secret_key, "")
        answer = await api.http.post(f"/v1/{call}", json={"userId": "ben", **body}, auth=auth)
        assert answer.status_code == 200
    has(await api.get("/subscribers/anon-9"), name="Ben", attributes={"plan": "free", "n": 1})
    table = "email,name\ncruz@example.com,Cruz\nnonsense,X\n"
    upload = (await api.http.post("/api/imports", files={"file": ("a.csv", table)})).json()
    [refused] = (await finished(api, f"/imports/{upload['id']}"))["errors"]
    assert (refused["row"], "@" in refused["message"]) == (3, True)

    paid = where("subscriber.events.paid", "within_last", {"duration": 1, "unit": "days"})
    either = {"any": [paid, where("subscriber.attributes.city", "contains", "COBAN")]}
    await api.put("/segments/good", {"name": "Good", "conditions": [either]})
    members = await api.items("/segments/good/subscribers")
    assert {one["external_id"] for one in members} == {"ana", "ben"}
    await api.publish(workflow(email(topic="offers")))
    audiences = [{"subscribers": ["ana"]}, {"tag": "vip"}, {"segment": "good"}, {"all": True}]
    for audience, people in zip(audiences, (1, 1, 2, 3), strict=True):
        execution = await api.start(audience)
        has((await finished(api, f"/executions/{execution}"))["runs"], completed=people, waiting=0)
    statuses = [one["status"] for one in await api.items("/deliveries", execution=execution)]
    assert sorted(statuses) == ["sent", "skipped", "skipped"]


async def test_records_and_decisions(api, receiver):
    await api.put("/connectors/erp", receiver.connector())
    member = await api.put("/members/ana@example.com", {"name": "Ana", "roles": ["manager"]})
    assert type(member["id"]) is int
    ask = {"title": "Order {{ record.id }}", "assigned_role": "manager"}
    await api.publish(
        workflow(
            act("task.create", urgent_if=[where("record.total", "gt", 1000)], **ask),
            act("record.save", object="order", id="A-1", fields={"said": "{{ task.outcome }}"}),
            act("webhook.send", payload="template", template='{"why": "{{ task.comment }}"}'),
            trigger={
                "type": "record",
                "object": "order",
                "events": ["update"],
                "conditions": [where("record.total", "changed")],
            },
        )
    )
    for total in (5, 1800):
        await api.put("/objects/order/records/A-1", {"fields": {"total": total}, "actor": "ben"})
    await api.advance()
    [task] = await api.items("/tasks")
    has(task, title="Order A-1", object="order", record_id="A-1", priority=2, outcome=None)
    decision = {"outcome": "reject", "comment": 'Too "much"', "member": "ana@example.com"}
    await api.post(f"/tasks/{task['id']}/resolve", decision)
    await api.post(f"/tasks/{task['id']}/resolve", decision, expect=409)
    has(await api.post(f"/tasks/{task['id']}/undo"), status="pending")
    await api.post(f"/tasks/{task['id']}/resolve", decision)
    await api.advance(minutes=2)
    assert [request.json for request in receiver.requests] == [{"why": 'Too "much"'}]
    has(await api.get("/objects/order/records/A-1"), fields={"total": 1800, "said": "reject"})

    await api.publish(workflow(delay()), "after")
    shown = {
        "title": "Refund",
        "description": "Broken",
        "object": "order",
        "record_id": "A-1",
        "assigned_role": "manager",
        "assigned_member": "ana@example.com",
        "priority": 1,
        "escalate_after_minutes": 30,
        "escalate_to_role": "manager",
        "escalate_to_member": "ana@example.com",
        "require_comment": True,
        "on_resolve_workflow": "after",
        "correlation_id": "12",
    }
    hidden = {"callback_url": f"{receiver.url}/back?t=hidden", "callback_secret": "hidden"}
    options = [{"id": "yes", "label": "Yes"}]
    task = await api.post("/tasks", {**shown, **hidden, "due_in_minutes": 60, "options": options})
    has(task, **shown, status="pending", callback_url=f"{receiver.url}/back")
    assert "hidden" not in str(task) and "warnings" in task
    now = datetime.fromisoformat((await api.get("/clock"))["now"])
    assert now < datetime.fromisoformat(task["due_at"]) <= now + timedelta(hours=1)
    to_anyone = {"assigned_role": "manager", "assigned_member": None, "comment": "Away"}
    has(await api.post(f"/tasks/{task['id']}/reassign", to_anyone), assigned_member=None)
    await api.post(f"/tasks/{task['id']}/cancel")
    await api.advance(minutes=2)
    callback = receiver.requests[-1].json
    has(callback, event="task", taskId=task["id"])
    has(callback["data"], status="cancelled", outcome=None, correlationId="12", recordId="A-1")
    await api.delete("/objects/order/records/A-1")


async def test_every_config_and_trigger_is_taken(api, receiver):
    url, sender = receiver.url, {"from_address": "hi@example.com", "from_name": "Shop"}
    secret = "whsec_aGlkZGVuaGlkZGVuaGlkZGVu"
    meta = dict.fromkeys(("access_token", "app_secret", "verify_token"), secret)
    ids = {"phone_number_id": "1", "business_account_id": "2"}
    account = {"account_sid": "AC" + "0" * 32, "from_number": "+50255550100"}
    for kind, config in {
        "resend": {"api_key": secret, "webhook_secret": secret, "base_url": url, **sender},
        "whatsapp": {**meta, **ids, "base_url": url},
        "twilio": {**account, "auth_token": secret, "base_url": url},
        "zauru": {"email": "a@example.com", "api_key": secret, "base_url": url},
        "webhook": {"url": url, "secret": secret},
        "discord": {"url": f"{url}/{secret}"},
        "slack": {"url": f"{url}/{secret}"},
    }.items():
        body = {"type": kind, "config": config | {"rate_per_second": 5}}
        saved = await api.put(f"/connectors/{kind}", body)
        assert secret not in str(saved)
        assert bool(saved["inbound_url"]) == (kind in ("resend", "whatsapp", "twilio"))

    seller = (await api.put("/members/ana@example.com", {"name": "Ana", "roles": ["editor"]}))["id"]
    await api.put("/segments/vips", {"name": "VIPs", "conditions": []})
    await api.publish(workflow(tag("a")), "each")
    timeout = {"timeout_duration": 24, "timeout_unit": "hours", "on_timeout_step": "end"}
    way = {"conditions": [where("subscriber.name", "exists")], "goto_step_id": "end"}
    message = {"topic": "offers", "transactional": True, "expires_after_hours": 1}
    variables = [{"type": "body", "parameters": [{"type": "text", "text": "x"}]}]
    actions = [
        email(text="Hi", to="ben@example.com", connector="resend", on_error="pause", **message),
        act("comms.send_push", title="A", body="B", image=url, link=url, data={"a": "b"}),
        act("comms.send_sms", body="Hi", **message),
        act("comms.send_template", template_name="hi", language_code="es", components=variables),
        act(
            "comms.send_interactive",
            **dict.fromkeys(("body", "header", "footer"), "Hi"),
            buttons=[{"id": "a", "title": "A"}],
            response_policy={"await_reply": True, **timeout},
        ),
        act("comms.send_message", body="{{ reply.text }}"),
        act("flow.wait_for_reply", **timeout),
        act("crm.assign_seller", mode="round_robin", employee_ids=[seller], level="lead"),
        act(
            "notification.send_internal",
            recipient_mode="context",
            recipient_field="crm.assigned_employee_id",
            **dict.fromkeys(("event_type", "title", "message"), "lead"),
        ),
        act("zauru.read_invoices", days_ago=2, limit=50, output_key="due", customer="subscriber"),
        act(
            "flow.for_each",
            items="zauru.due.items",
            workflow="each",
            match={"email": "item.customer_email"},
            key="item.id",
        ),
        act("subscriber.update", attributes={"n": 1}),
        act("flow.wait_until", time="09:00", day_of_month=31),
        act("flow.wait_for_event", event="paid", conditions=[], since="now", **timeout),
        act("flow.digest", duration=5, unit="minutes"),
        act("http.request", method="POST", path="/a", body="{}", output_key="a"),
        act("chat.post", connector="slack", text="{{ digest.count }} {{ http.a.status }}"),
        act("task.create", title="A", callback_connector="webhook", on_expired_step="end"),
        act("flow.switch", cases=[way], default_step_id="split"),
    ]
    shares = [{"weight": 50, "goto_step_id": id} for id in ("back", "end")]
    await api.publish(
        workflow(
            step("all", *actions),
            step("split", act("flow.split", branches=shares)),
            step("back", act("flow.goto_step", target_step_id="all", skip_trigger=True)),
            step("end", act("flow.end", status="cancelled")),
            reentry={"rule": "restart", "key": "trigger.data.order", "cooldown_hours": 1},
        )
    )
    for trigger in (
        on_event("paid"),
        {"type": "segment.entered", "segment": "vips"},
        {"type": "scheduled", "cron": "0 8 * * *", "audience": {"tag": "vip"}},
        {"type": "scheduled", "at": "2090-01-01T09:00:00Z"},
        {"type": "message.inbound"},
        {"type": "record", "object": "order", "events": ["delete"], "subscriber": "record.by"},
        {"type": "webhook.inbound", "subscriber": "trigger.data.by"},
    ):
        await api.publish(workflow(delay(), trigger=trigger | {"conditions": []}))
