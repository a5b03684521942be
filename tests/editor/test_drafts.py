from datetime import datetime, timedelta

import pytest

from tests.support.documents import act, delay, email, on_event, step, tag, workflow


async def variables(api, document=None, **point):
    found = await api.post("/drafts/variables", {"document": document, **point})
    return {one["path"]: (one["type"], one["optional"]) for one in found["items"]}


async def test_variables_are_those_of_the_point_and_of_the_data_seen(api):
    attributes = {"plan": "pro", "Fecha de alta": "2026-01-02", "address": {"zip": 1010}}
    await api.put("/subscribers/ana", {"attributes": attributes, "tags": ["vip", "beta"]})
    await api.event("order.placed", "ana", total=12.5)
    await api.event("viewed", "ana", page="/")
    document = workflow(email(), delay(), trigger=on_event("order.placed"), name="")

    first = await variables(api, document, step="main", action=0)
    assert first["subscriber.attributes.plan"] == ("text", True)
    assert first['subscriber.attributes["Fecha de alta"]'] == ("date", True)
    assert first["subscriber.attributes.address.zip"] == ("number", True)
    assert first['subscriber.events["order.placed"]'] == ("date", True)
    assert first["subscriber.external_id"] == ("text", False)
    assert first["trigger.data.total"] == ("number", True)
    assert "trigger.data.page" not in first
    assert "comms.last_sent_message_id" not in first
    assert "comms.last_sent_message_id" in await variables(api, document, step="main", action=1)

    names = await api.get("/vocabulary")
    assert (names["tags"], names["events"]) == (["beta", "vip"], ["order.placed", "viewed"])
    assert names["operators"]["within_last"] == "period"


async def test_every_variable_offered_can_be_published_and_printed(api):
    await api.put("/subscribers/ana", {"email": "a@example.com", "attributes": {'a "b".c': "yes"}})
    await api.put("/subscribers/ana", {"attributes": {"año": "2", "[x]": "3", 'it\'s "x"': "4"}})
    paths = [path for path in await variables(api) if path.startswith("subscriber.attributes")]
    await api.publish(workflow(email(subject="".join(f"{{{{ {p} }}}}" for p in paths[1:]))))
    await api.start()
    await api.settle()
    assert sorted((await api.messages())[0]["subject"]) == sorted("yes23")


async def test_a_run_about_nobody_has_no_subscriber_and_a_broken_draft_still_answers(api):
    nightly = workflow(delay(), trigger={"type": "scheduled", "cron": "0 0 * * *"})
    assert not [path for path in await variables(api, nightly) if path.startswith("subscriber")]
    assert "subscriber.name" in await variables(api, {"steps": 7}, step="gone", action=3)


async def test_names_stay_in_their_project(api, new_project):
    await api.put("/subscribers/ana", {"attributes": {"plan": "pro"}, "tags": ["vip"]})
    other = await new_project()
    assert (await other.get("/vocabulary"))["tags"] == []
    assert "subscriber.attributes.plan" not in await variables(other)


async def test_a_wait_resumes_by_the_chosen_subscribers_zone(api):
    await api.post("/clock", {"to": "2040-03-01T12:00:00Z"})
    await api.put("/subscribers/ana", {"timezone": "Asia/Tokyo"})
    question = {"action": act("flow.wait_until", time="09:00")}

    assert (await api.post("/drafts/wait", question))["resumes_at"] == "2040-03-01T15:00:00Z"
    hers = await api.post("/drafts/wait", question | {"subscriber": "ana"})
    assert (hers["resumes_at"], hers["timezone"]) == ("2040-03-02T00:00:00Z", "Asia/Tokyo")

    plain = await api.post("/drafts/wait", {"action": delay(2)})
    waited = datetime.fromisoformat(plain["resumes_at"]) - datetime.fromisoformat(plain["now"])
    assert waited == timedelta(days=2)
    assert (await api.post("/drafts/wait", {"action": tag("x")}))["resumes_at"] is None
    await api.post("/drafts/wait", {"action": act("flow.wait_until")}, expect=422)
    await api.post("/drafts/wait", question | {"subscriber": "nobody"}, expect=404)


@pytest.mark.parametrize("subscriber", [None, "ana"])
@pytest.mark.parametrize(
    ("action_type", "config"),
    [("flow.wait_for_reply", {}), ("flow.wait_for_event", {"event": "paid"})],
)
async def test_a_wait_for_a_person_ends_at_its_timeout(api, subscriber, action_type, config):
    await api.put("/subscribers/ana", {})
    action = act(action_type, timeout_duration=3, timeout_unit="hours", **config)
    end = await api.post("/drafts/wait", {"action": action, "subscriber": subscriber})
    waited = datetime.fromisoformat(end["resumes_at"]) - datetime.fromisoformat(end["now"])
    assert waited == timedelta(hours=3)


async def test_a_schedule_lists_its_next_starts(api):
    await api.post("/clock", {"to": "2040-03-01T12:00:00Z"})
    found = await api.post(
        "/drafts/schedule", {"trigger": {"type": "scheduled", "cron": "0 8 1 * *"}}
    )
    assert found["starts"] == [f"2040-0{month}-01T14:00:00Z" for month in (3, 4, 5)]
    assert (await api.post("/drafts/schedule", {"trigger": on_event("x")}))["starts"] == []


async def test_an_audience_is_counted_before_it_is_started(api):
    await api.add_people(3, tags=["vip"])
    await api.put("/subscribers/ana", {})
    for audience, size in [
        ({"all": True}, {"count": 4, "unknown": []}),
        ({"tag": "vip"}, {"count": 3, "unknown": []}),
        ({"subscribers": ["ana", "eva"]}, {"count": 1, "unknown": ["eva"]}),
    ]:
        assert await api.post("/drafts/audience", {"audience": audience}) == size


async def test_changes_are_listed_for_the_draft_and_for_each_version(api):
    def told(answer):
        return answer["since"], [(one["kind"], one["action_type"]) for one in answer["changes"]]

    await api.put("/workflows/flow", workflow(delay()))
    assert told(await api.get("/workflows/flow/changes")) == (None, [("added", "flow.delay")])
    await api.publish(workflow(delay()))
    assert told(await api.get("/workflows/flow/changes")) == (1, [])
    await api.publish(workflow(step("other", delay(2))))
    assert told(await api.get("/workflows/flow/changes", version=2)) == (
        1,
        [("changed", "flow.delay")],
    )
    await api.get("/workflows/flow/changes", version=3, expect=404)


async def test_activity_counts_those_inside_and_those_stuck(api):
    await api.add_people(2)
    await api.publish(workflow(delay()), key="waiting")
    await api.publish(workflow(tag("x")), key="stuck")
    await api.start(key="waiting")
    await api.post("/workflows/stuck/executions")
    await api.settle()
    assert (await api.get("/workflow-activity"))["items"] == [
        {"workflow": "stuck", "inside": 1, "stuck": 1},
        {"workflow": "waiting", "inside": 2, "stuck": 0},
    ]


async def test_only_a_workflow_that_was_never_published_can_be_deleted(api):
    await api.put("/workflows/idea", workflow(delay()))
    await api.delete("/workflows/idea", expect=204)
    await api.get("/workflows/idea", expect=404)
    await api.publish(workflow(delay()))
    await api.delete("/workflows/flow", expect=409)


async def test_the_messages_of_one_card_are_listed(api):
    await api.add_people(1)
    await api.publish(workflow(email("First"), email("Second")))
    execution = await api.start()
    await api.settle()
    [message] = await api.messages(execution=execution, step="main", action=1)
    assert message["subject"] == "Second"
    await api.get("/deliveries", step="main", expect=422)
