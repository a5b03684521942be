import asyncio

import pytest

from tests.support.documents import act, email, tag, workflow
from tests.support.members import sign_in


@pytest.fixture
def put_on(api, operator):
    async def put(**terms):
        key = f"plan-{api.project.id.hex}"
        await operator.put(f"/system/plans/{key}", {"name": "Small", **terms})
        await operator.put(f"/system/projects/{api.project.id}/plan", {"plan": key})

    return put


async def test_by_default_there_are_no_limits_and_only_the_operator_sets_any(api, operator):
    assert (await api.get("/billing"))["plan"] is None
    await api.put("/system/plans/mine", {"name": "Mine"}, expect=403)
    await api.put(f"/system/projects/{api.project.id}/plan", {"plan": None}, expect=403)
    assert str(api.project.id) in [one["id"] for one in await operator.items("/system/projects")]


async def test_a_limit_refuses_new_work_and_a_downgrade_deletes_nothing(api, put_on):
    await api.add_people(5)
    await put_on(limits={"subscribers": 3, "workflows": 1, "members": 1})
    refusal = await api.put("/subscribers/new", {}, expect=402)
    assert "limited to 3 subscribers" in refusal["detail"]
    await api.put("/subscribers/p0", {"name": "Still editable"})
    assert len(await api.items("/subscribers")) == 5

    await api.publish(workflow(tag("a")))
    await api.publish(workflow(tag("b")))
    await api.put("/workflows/second", workflow(tag("a")))
    await api.post("/workflows/second/publish", expect=402)
    await api.post("/workflows/flow/disable")
    await api.post("/workflows/second/publish")

    await api.put("/members/a@example.com", {"name": "A"})
    await api.put("/members/b@example.com", {"name": "B"}, expect=402)
    usage = {one["measure"]: one["used"] for one in (await api.get("/billing"))["usage"]}
    assert usage == {"subscribers": 5, "members": 1, "workflows": 1, "messages_per_month": 0}


async def test_writers_at_the_same_moment_cannot_share_the_last_place(api, put_on):
    await put_on(limits={"subscribers": 4})
    await asyncio.gather(*(api.http.put(f"/api/subscribers/p{n}", json={}) for n in range(9)))
    assert len(await api.items("/subscribers")) == 4


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("PUT", "/segments/a"),
        ("POST", "/imports"),
        ("POST", "/broadcasts"),
        ("POST", "/workflows/flow/rehearsals"),
        ("PUT", "/roles/a"),
        ("GET", "/audit"),
    ],
)
async def test_features_outside_the_plan_are_refused(api, put_on, method, path):
    await put_on(features=[])
    member = await sign_in(api, "owner")
    assert "does not include" in (await member.call(method, path, expect=402))["detail"]


async def test_a_channel_outside_the_plan_cannot_be_published_and_is_held(api, put_on, receiver):
    await api.put("/connectors/crm", receiver.connector())
    await api.publish(workflow(act("webhook.send")))
    await put_on(capabilities=["email"])
    assert "webhook" in (await api.post("/workflows/flow/publish", expect=422))["detail"]
    await api.post("/workflows/flow/executions")
    await api.settle()
    assert receiver.requests == []
    await put_on()
    await api.settle()
    assert len(receiver.requests) == 1


async def test_messages_beyond_the_limit_wait_for_an_upgrade(api, put_on, mail):
    await api.put("/connectors/mail", mail.connector())
    await api.add_people(150)
    await put_on(limits={"messages_per_month": 40})
    await api.publish(workflow(email(expires_after_hours=2)))
    execution = await api.start()
    await asyncio.gather(api.settle(), api.settle())
    await api.advance(hours=3)
    assert len(mail.recipients) == 40
    [held, *_] = await api.items("/deliveries", status="pending")
    assert "limited to 40 messages per month" in held["reason"]

    await put_on(limits={"messages_per_month": 1000})
    await api.settle()
    assert len(set(mail.recipients)) == len(mail.recipients) == 150
    assert (await api.get(f"/executions/{execution}"))["status"] == "completed"


async def test_owners_hear_once_that_a_limit_is_near(api, put_on, inbox):
    owner = await sign_in(api, "owner")
    await put_on(limits={"subscribers": 10})
    for count in (7, 8, 9):
        await api.add_people(count)
    [message] = await inbox()
    assert message["To"] == owner.member.email
    assert "8 of its 10 subscribers" in message.get_body(["plain"]).get_content()
