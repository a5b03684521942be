import asyncio
import hmac

import pytest
from standardwebhooks import Webhook

from tests.support.circuit import (
    ANA,
    BEN,
    CRUZ,
    hire,
    log_of,
    on_record,
    open_task,
    reread,
    resolve,
    save,
)
from tests.support.documents import act, branch, step, tag, where, workflow
from tests.support.members import sign_in
from tests.support.n8n import N8n

OPTIONS = [{"id": "yes", "label": "Yes"}, {"id": "no", "label": "No", "requireComment": True}]


@pytest.fixture(autouse=True)
async def staff(api):
    await hire(api)


async def noticed(api):
    rows = await api.sql(
        "SELECT email FROM notices n JOIN members m ON m.id = n.member_id ORDER BY 1"
    )
    return [email for (email,) in rows]


async def test_a_decision_applies_after_a_minute(api):
    await save(api, total=1800)
    task = await open_task(
        api,
        title="Order of {{ record.total }}",
        object="order",
        record_id="A-1",
        assigned_role="manager",
    )
    assert (task["title"], task["status"], task["warnings"]) == ("Order of 1800", "pending", [])
    assert [option["id"] for option in task["options"]] == ["approve", "reject"]
    assert await noticed(api) == [ANA, BEN]
    assert (await resolve(api, task, member=ANA))["status"] == "applying"
    await api.advance(seconds=45)
    assert (await reread(api, task))["status"] == "applying"
    await api.advance(seconds=15)
    task = await reread(api, task)
    assert (task["status"], task["outcome"], task["decided_by"]) == ("resolved", "approve", ANA)
    assert (await log_of(api, task), await noticed(api)) == (["created", "resolved"], [])
    await api.post(f"/tasks/{task['id']}/undo", expect=409)
    await api.post(f"/tasks/{task['id']}/cancel", expect=409)


async def test_an_undone_decision_leaves_no_trace(api):
    dora = await sign_in(api, "manager")
    task = await open_task(api, assigned_role="manager", due_in_minutes=5, escalate_after_minutes=0)
    before = await reread(api, task), await api.sql("SELECT id FROM audit_entries")
    await resolve(dora, task, comment="Oops")
    await api.post(f"/tasks/{task['id']}/undo", {"member": BEN}, expect=403)
    await dora.post(f"/tasks/{task['id']}/undo")
    await resolve(api, task, member=BEN)
    await api.post(f"/tasks/{task['id']}/undo")
    await api.advance(minutes=2)
    assert (await reread(api, task), await api.sql("SELECT id FROM audit_entries")) == before
    await api.advance(minutes=3)
    assert (await reread(api, task))["status"] == "expired"


async def test_of_two_who_decide_at_once_one_wins(api):
    task = await open_task(api, assigned_role="manager")
    path = f"/api/tasks/{task['id']}/resolve"
    bodies = [{"outcome": "approve", "member": ANA}, {"outcome": "reject", "member": BEN}] * 3
    answers = await asyncio.gather(*(api.http.post(path, json=body) for body in bodies))
    assert sorted(answer.status_code for answer in answers) == [200, *[409] * 5]
    [winner] = [body for body, answer in zip(bodies, answers, strict=True) if answer.is_success]
    assert (await reread(api, task))["outcome"] == winner["outcome"]


@pytest.mark.parametrize(
    ("assignee", "allowed"),
    [
        ({}, {ANA, BEN, CRUZ}),
        ({"assigned_role": "manager"}, {ANA, BEN}),
        ({"assigned_member": CRUZ.upper()}, {CRUZ}),
        ({"assigned_role": "manager", "assigned_member": BEN}, {BEN}),
        ({"assigned_role": "finance", "assigned_member": BEN}, set()),
    ],
)
async def test_who_may_decide(api, assignee, allowed):
    for member in (ANA, BEN, CRUZ):
        task = await open_task(api, **assignee)
        assert bool(task["warnings"]) == (not allowed)
        await resolve(api, task, member=member, expect=200 if member in allowed else 403)
    await resolve(await sign_in(api, "admin"), await open_task(api, **assignee))


async def test_roles_are_read_at_that_moment(api):
    task = await open_task(api, assigned_role="manager")
    await api.put(f"/members/{ANA}", {"roles": ["finance"]})
    await api.put(f"/members/{BEN}", {"active": False})
    await api.put(f"/members/{CRUZ}", {"roles": ["manager"]})
    await resolve(await sign_in(api, "viewer"), task, member=CRUZ, expect=403)
    for member, status in ((ANA, 403), (BEN, 403), ("who@example.com", 422), (CRUZ, 200)):
        await resolve(api, task, member=member, expect=status)


async def test_a_comment_is_required_by_the_task_or_by_the_option(api):
    task = await open_task(api, options=OPTIONS)
    assert "yes, no" in (await resolve(api, task, "approve", expect=422))["detail"]
    await resolve(api, task, "no", comment="  ", expect=422)
    await resolve(api, task, "yes")
    strict = await open_task(api, require_comment=True)
    await resolve(api, strict, expect=422)
    await resolve(api, strict, comment="Fine")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"title": " "}, "title"),
        ({"options": [OPTIONS[0]] * 2}, "same id"),
        ({"assigned_member": "who@example.com"}, "no member"),
        ({"escalate_after_minutes": 5}, "due date"),
        ({"on_resolve_workflow": "nothing"}, "no workflow"),
        ({"callback_url": "ftp://example.com"}, "https://"),
        ({"priority": 3}, "priority"),
        ({"title": "{{Name}}", "object": "order", "record_id": "1"}, "record.total"),
    ],
)
async def test_a_task_that_cannot_work_is_refused(api, fields, cause):
    assert cause in (await api.post("/tasks", {"title": "T", **fields}, expect=422))["detail"]


async def test_a_task_escalates_once_or_expires_or_is_only_overdue(api):
    terms = {"assigned_member": ANA, "due_in_minutes": 60}
    escalating = await open_task(
        api, **terms, escalate_after_minutes=30, escalate_to_role="finance"
    )
    expiring, overdue = (
        await open_task(api, **terms, escalate_after_minutes=30),
        await open_task(api, **terms),
    )
    await api.advance(minutes=89)
    assert {
        (t["status"], t["overdue"], t["assigned_member"]) for t in await api.items("/tasks")
    } == {("pending", True, ANA)}
    await api.advance(days=30)
    assert await log_of(api, escalating) == ["created", "escalated"]
    assert await log_of(api, expiring) == ["created", "expired"]
    assert await log_of(api, overdue) == ["created"]
    assert await noticed(api) == [ANA, CRUZ]
    await resolve(api, expiring, expect=409)
    await resolve(api, escalating, member=ANA, expect=403)
    await resolve(api, escalating, member=CRUZ)


async def test_reassigning_moves_the_notice_and_the_inbox(api):
    task = await open_task(api, assigned_role="manager")
    urgent, _ = await open_task(api, priority="urgent"), await open_task(api)
    assert await api.get("/task-counts", member=ANA) == {
        "mine": 0,
        "roles": 1,
        "anyone": 2,
        "open": 3,
    }
    path = f"/tasks/{task['id']}/reassign"
    await api.post(path, {"assigned_member": CRUZ, "member": CRUZ}, expect=403)
    moved = await api.post(path, {"assigned_member": CRUZ, "comment": "Yours", "member": ANA})
    assert (moved["log"][-1]["comment"], moved["assigned_role"], await noticed(api)) == (
        "Yours",
        None,
        [CRUZ],
    )
    assert await api.items("/tasks", view="roles", member=ANA) == []
    assert [one["id"] for one in await api.items("/tasks", view="mine", member=CRUZ)] == [
        task["id"]
    ]
    first = await api.get("/tasks", view="open", limit=1)
    rest = await api.items("/tasks", view="open", cursor=first["next"])
    assert (first["items"][0]["id"], len(rest)) == (urgent["id"], 2)


def approval(**config):
    approved = [where("task.outcome", "eq", "approve")]
    note = act(
        "record.save",
        object="order",
        id="{{ record.id }}",
        fields={"verdict": "{{ task.outcome }}: {{ task.comment }}"},
    )
    ask = act("task.create", title="Order {{ record.id }}", assigned_role="manager", **config)
    return workflow(
        step("ask", ask, branch(approved, "yes", "no")),
        step("yes", note),
        step("no"),
        trigger=on_record("order", "insert"),
    )


async def test_the_run_waits_for_the_decision(api):
    await api.publish(approval())
    await save(api)
    await api.advance(days=40)
    [task] = await api.items("/tasks", object="order", record_id="A-1", status="pending")
    await resolve(api, task, comment="fine", member=ANA)
    await api.settle()
    assert (await api.items("/runs"))[0]["status"] == "waiting"
    await api.advance(minutes=1)
    assert (await api.get("/objects/order/records/A-1"))["fields"] == {"verdict": "approve: fine"}


@pytest.mark.parametrize(
    "ending", ["expire", "cancel the task", "cancel the run", "cancel the execution"]
)
async def test_a_task_that_nobody_decides_never_counts_as_approved(api, receiver, ending):
    await api.put("/connectors/erp", receiver.connector())
    await api.publish(
        approval(due_in_minutes=10, escalate_after_minutes=0, callback_connector="erp")
    )
    await save(api)
    await api.settle()
    [task], [run] = await api.items("/tasks"), await api.items("/runs")
    if ending == "cancel the run":
        await resolve(api, task)
    paths = {
        "task": f"/tasks/{task['id']}",
        "run": f"/runs/{run['id']}",
        "execution": f"/executions/{run['execution_id']}",
    }
    if ending != "expire":
        await api.post(f"{paths[ending.split()[-1]]}/cancel")
    await api.advance(minutes=11)
    [request] = receiver.requests
    status = "expired" if ending == "expire" else "cancelled"
    assert (request.json["data"]["status"], request.json["data"]["outcome"]) == (status, None)
    assert (await api.items("/runs"))[0]["status"] == "cancelled"
    assert ((await api.get("/objects/order/records/A-1"))["fields"], await noticed(api)) == ({}, [])


async def test_the_named_workflow_starts_and_the_decision_stands_if_it_cannot(api):
    note = "{{ task.outcome }} {{ record.total }} {{ trigger.data.correlation_id }}"
    await api.publish(workflow(act("record.save", object="note", id="1", fields={"text": note})))
    await save(api, total=9)
    terms = {
        "on_resolve_workflow": "flow",
        "object": "order",
        "record_id": "A-1",
        "correlation_id": "c",
    }
    first, second, cancelled = [await open_task(api, **terms) for _ in range(3)]
    await api.post(f"/tasks/{cancelled['id']}/cancel")
    await resolve(api, first, "reject")
    await api.advance(minutes=1)
    assert (await api.get("/objects/note/records/1"))["fields"] == {"text": "reject 9 c"}
    await api.post("/workflows/flow/disable")
    await resolve(api, second)
    await api.advance(minutes=1)
    assert await log_of(api, second) == ["created", "resolved", "workflow_failed"]
    assert len(await api.items("/runs")) == 1


async def test_the_callback_is_signed_and_keeps_its_secrets(api, receiver):
    receiver.answer(200, "x" * 900)
    url = f"{receiver.url}/done?token=hush-1"
    task = await open_task(
        api,
        callback_url=url,
        callback_secret="hush-2",
        correlation_id="1234",
        object="order",
        record_id="A-1",
    )
    await resolve(api, task, member=ANA)
    await api.advance(minutes=1)
    [request] = receiver.requests
    assert request.path == "/done?token=hush-1"
    assert (
        request.headers["X-Rumbo-Signature"]
        == "sha256=" + hmac.new(b"hush-2", request.body, "sha256").hexdigest()
    )
    body = Webhook(b"hush-2").verify(request.body, dict(request.headers))
    assert body.pop("firedAt") == body["data"].pop("resolvedDate")
    data = {
        "taskId": task["id"],
        "title": "Approve it",
        "status": "resolved",
        "outcome": "approve",
        "comment": None,
    }
    data |= {
        "correlationId": "1234",
        "objectName": "order",
        "recordId": "A-1",
        "resolvedBy": ANA,
        "sourceProcess": None,
    }
    assert body == {
        "event": "task",
        "object": "task",
        "recordId": task["id"],
        "taskId": task["id"],
        "firedBy": ANA,
        "data": data,
    }
    [delivery] = await api.items("/deliveries", channel="webhook")
    assert (len(delivery["response"]), (await log_of(api, task))[-1]) == (500, "callback_sent")
    stored = await api.sql("SELECT t::text FROM tasks t UNION ALL SELECT d::text FROM deliveries d")
    assert "hush" not in str([task, await api.messages(), delivery, [row[0] for row in stored]])
    assert await api.items("/connectors") == []


async def test_an_internal_callback_loses_no_decision_and_goes_once_allowed(
    api, receiver, runtime, monkeypatch
):
    from rumbo.delivery.allowed_hosts import allow_host, remove_host

    monkeypatch.setattr(runtime.network.guard, "allowed", set())
    task = await open_task(api, callback_url=receiver.url)
    assert "RUMBO_ALLOWED_HOSTS" in task["warnings"][0]["message"]
    await resolve(api, task)
    await api.advance(seconds=61)
    [delivery] = await api.items("/deliveries")
    assert delivery["reason"].startswith("Internal address not allowed: 127.0.0.1")
    assert (await log_of(api, task), receiver.requests) == (
        ["created", "resolved", "callback_failed"],
        [],
    )

    await allow_host(runtime, f"127.0.0.1:{receiver.port}")
    await api.advance(minutes=1)
    assert (await log_of(api, task))[-1] == "callback_sent"
    await remove_host(runtime, f"127.0.0.1:{receiver.port}")
    assert (await open_task(api, callback_url=receiver.url))["warnings"]


async def test_erasing_a_subscriber_cancels_and_removes_their_tasks(api, receiver):
    await api.put("/subscribers/zoe", {})
    await api.publish(workflow(act("task.create", title="Call"), tag("called")))
    await api.start()
    await open_task(api, object="subscriber", record_id="zoe", callback_url=receiver.url)
    await api.settle()
    assert len(await api.items("/tasks", subscriber="zoe")) == 2
    await api.delete("/subscribers/zoe")
    await api.settle()
    assert (await api.items("/tasks"), receiver.requests[0].json["data"]["status"]) == (
        [],
        "cancelled",
    )


async def test_another_project_sees_nothing(api, new_project):
    task, other = await open_task(api), await new_project()
    await resolve(other, task, expect=404)
    assert await other.items("/tasks") == []


async def test_the_n8n_recipe(api):
    async with N8n(api, "shared with n8n") as n8n:
        endpoint = {"url": f"{n8n.url}/webhook/orders"}
        await api.put(
            "/webhook-subscriptions/n8n",
            {"name": "n8n", "object": "order", "events": ["insert"], "endpoint": endpoint},
        )
        for id in ("A-1", "A-2"):
            await save(api, id)
            await api.settle()
        [task] = await api.items("/tasks", correlation_id="1")
        await resolve(api, task, "reject", member=ANA)
        await api.advance(seconds=61)
        first, second = n8n.executions.values()
        assert (first.branch, (await log_of(api, task))[-1]) == (None, "callback_failed")

        first.state = second.state = "waiting"
        await api.advance(days=1)
        assert (first.branch, second.branch) == ("reject", "fallback")


async def test_a_member_sees_only_the_tasks_that_concern_them(api):
    dora, viewer = await sign_in(api, "manager"), await sign_in(api, "viewer")
    for terms in ({}, {"assigned_role": "manager"}, {"assigned_member": dora.member.email}):
        passed_on = await open_task(api, **terms)
    await dora.post(f"/tasks/{passed_on['id']}/reassign", {"assigned_member": CRUZ})
    await open_task(api, title="A raise", assigned_role="manager", assigned_member=ANA)
    secret = await open_task(api, title="A raise", assigned_role="finance")
    assert [task["title"] for task in await dora.items("/tasks")] == ["Approve it"] * 3
    assert (await dora.get("/task-counts"))["open"] == 3
    await dora.get(f"/tasks/{passed_on['id']}")
    await dora.get(f"/tasks/{secret['id']}", expect=404)
    assert len(await viewer.items("/tasks", view="open")) == 5


async def test_a_title_prints_only_what_its_key_may_read(api):
    await save(api, salary=90_000)
    key = await api.post("/keys", {"name": "n8n", "kind": "restricted", "scopes": ["tasks:create"]})
    about = {"object": "order", "record_id": "A-1"}
    await api.post("/tasks", {"title": "{{ record.id }}", **about}, key=key["key"])
    for title in ("{{ record.salary }}", "{{ record }}", "{% assign r = record %}{{ r.salary }}"):
        await api.post("/tasks", {"title": title, **about}, key=key["key"], expect=403)


async def test_administrators_are_asked_when_nobody_holds_the_role(api):
    admin = await sign_in(api, "admin")
    await open_task(api, due_in_minutes=1, escalate_after_minutes=0, escalate_to_role="director")
    await api.advance(minutes=1)
    assert await noticed(api) == [admin.member.email]
