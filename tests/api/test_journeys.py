from rumbo.runs.counts import compact_counts
from rumbo.runs.executions import retire_executions
from tests.support.documents import (
    act,
    branch,
    delay,
    email,
    goto,
    on_event,
    step,
    tag,
    where,
    workflow,
)

VIP = [where("subscriber.tags", "contains", "vip")]


def counts(execution):
    return {status: n for status, n in execution["runs"].items() if n}


async def test_an_event_takes_a_person_through_a_branching_journey(api, mail, receiver):
    await api.put("/connectors/mail", mail.connector())
    await api.put("/connectors/crm", receiver.connector())
    greeting = email("Hola {{ subscriber.name | default: 'de nuevo' }}")
    await api.publish(
        workflow(
            step(
                "greet", greeting, act("flow.wait_until", time="09:00"), branch(VIP, "vip", "done")
            ),
            step("vip", act("webhook.send", connector="crm")),
            step("done", act("flow.end", status="completed")),
            trigger=on_event("signed_up"),
        )
    )
    await api.put("/subscribers/ana", {"email": "ana@example.com", "name": "Ana"})
    await api.event("signed_up", "ana", plan="pro")
    await api.settle()

    assert [message["Subject"] for message in mail.messages] == ["Hola Ana"]
    [run] = await api.items("/runs", subscriber="ana")
    assert (run["status"], run["step"], run["wake_at"][10:]) == ("waiting", "greet", "T15:00:00Z")
    assert run["context"]["trigger"]["data"] == {"plan": "pro"}

    # The branch reads the tags of that moment, not those of the start.
    await api.post("/subscribers/ana/tags", {"add": ["vip"]})
    await api.advance(days=1)
    assert [request.json["data"]["email"] for request in receiver.requests] == ["ana@example.com"]
    run = await api.get(f"/runs/{run['id']}")
    assert [(entry["step"], entry["outcome"]) for entry in run["trail"]] == [
        *[("greet", "waiting"), ("greet", "done"), ("greet", "waiting"), ("greet", "done")],
        *[("greet", "went_to"), ("vip", "done"), ("vip", "completed")],
    ]


async def test_a_large_audience_is_counted_per_step_and_action(api):
    await api.add_people(6000)
    for n in range(3):
        await api.post(f"/subscribers/p{n}/tags", {"add": ["vip"]})
    await api.publish(
        workflow(
            step("sort", branch(VIP, "vip", "rest")),
            step("vip", tag("seen"), delay()),
            step("rest", act("flow.end", status="cancelled")),
        )
    )
    id = await api.start()
    await api.settle()

    execution = await api.get(f"/executions/{id}")
    assert (execution["status"], counts(execution)) == (
        "running",
        {"waiting": 3, "cancelled": 5997},
    )
    steps = execution["steps"]
    assert {name: one["entered"] for name, one in steps.items()} == {
        "sort": 6000,
        "vip": 3,
        "rest": 5997,
    }
    assert [counts(action) for action in steps["vip"]["actions"]] == [{}, {"waiting": 3}]
    assert len(await api.items("/runs", execution=id, step="vip", action=1)) == 3
    assert len(await api.items("/subscribers", tag="seen")) == 3

    await api.advance(days=1)
    execution = await api.get(f"/executions/{id}")
    assert (execution["status"], counts(execution)["completed"]) == ("completed", 3)


async def test_compacting_and_retiring_change_no_figure(api, runtime):
    await api.add_people(5)
    await api.publish(workflow(delay(), tag("a")))
    finished = await api.start()
    await api.advance(days=1)
    waiting = await api.start()
    await api.settle()
    before = [await api.get(f"/executions/{id}") for id in (finished, waiting)]

    await compact_counts(runtime)
    await retire_executions(runtime)
    assert [await api.get(f"/executions/{id}") for id in (finished, waiting)] == before
    lanes = await api.sql("SELECT id::text FROM lanes WHERE kind = 'runs' AND open")
    assert [tuple(lane) for lane in lanes] == [(waiting,)]


async def test_runs_stay_on_their_version(api):
    await api.add_people(1)
    await api.publish(workflow(delay(), tag("first")))
    await api.start()
    await api.settle()
    assert (await api.publish(workflow(delay(), tag("second"))))["version"] == 2
    await api.advance(days=1)
    assert (await api.get("/subscribers/p0"))["tags"] == ["first"]
    first = await api.get("/workflows/flow/versions/1")
    assert first["document"]["steps"][0]["actions"][1] == tag("first")


async def test_thirty_daily_waits_end_within_one_move_of_thirty_days(api):
    await api.add_people(1)
    await api.publish(workflow(*[delay() for _ in range(30)], tag("through")))
    await api.start()
    await api.advance(days=30)
    assert (await api.get("/subscribers/p0"))["tags"] == ["through"]


async def test_two_runs_of_one_person_in_a_batch_see_each_other(api):
    count = "{{ subscriber.attributes.orders | default: 0 | plus: 1 }}"
    await api.publish(
        workflow(act("subscriber.update", attributes={"orders": count}), trigger=on_event("order"))
    )
    await api.post("/events/batch", {"events": [{"name": "order", "subscriber": "ana"}] * 3})
    await api.settle()
    assert (await api.get("/subscribers/ana"))["attributes"] == {"orders": "3"}


async def test_a_start_with_no_audience_is_one_run_about_nobody(api, receiver):
    await api.put("/connectors/crm", receiver.connector())
    await api.publish(workflow(act("webhook.send", template='{"say": "{{ trigger.data.say }}"}')))
    started = await api.post("/workflows/flow/executions", {"data": {"say": 'a "b"\n'}})
    await api.settle()
    assert [request.json for request in receiver.requests] == [{"say": 'a "b"\n'}]
    assert (await api.get(f"/executions/{started['id']}"))["status"] == "completed"


async def test_unknown_people_in_an_audience_are_named_and_nothing_starts(api):
    await api.add_people(1)
    await api.publish(workflow(tag("a")))
    body = {"audience": {"subscribers": ["p0", "ghost"]}}
    refusal = await api.post("/workflows/flow/executions", body, expect=422)
    assert "ghost" in refusal["detail"]
    assert await api.items("/executions") == []


async def test_pausing_holds_people_and_resuming_skips_none(api, mail):
    await api.put("/connectors/mail", mail.connector())
    await api.add_people(20)
    await api.publish(workflow(delay(), email()))
    id = await api.start()
    await api.settle()
    assert (await api.post(f"/executions/{id}/pause"))["status"] == "paused"
    await api.advance(days=10)
    assert mail.recipients == []

    await api.post(f"/executions/{id}/resume")
    await api.settle()
    assert len(set(mail.recipients)) == len(mail.recipients) == 20
    await api.post(f"/executions/{id}/pause", expect=409)


async def test_pausing_holds_messages_that_are_already_queued(api, mail):
    async def refuse(_address):
        return "550 5.7.1 Not you"

    mail.on_mail, accept = refuse, mail.on_mail
    await api.put("/connectors/mail", mail.connector())
    await api.add_people(3)
    await api.publish(workflow(email()))
    id = await api.start()
    await api.settle()
    await api.post(f"/executions/{id}/pause")

    mail.on_mail = accept
    await api.put("/connectors/mail", mail.connector())
    await api.advance(days=10)
    assert mail.recipients == []
    await api.post(f"/executions/{id}/resume")
    await api.settle()
    assert len(mail.recipients) == 3


async def test_cancelling_ends_every_run_and_its_queued_messages(api, receiver):
    receiver.answer(500)
    await api.put("/connectors/crm", receiver.connector())
    await api.add_people(1500)
    await api.publish(workflow(act("webhook.send"), delay(), tag("late")))
    id = await api.start()
    await api.settle()
    assert (await api.post(f"/executions/{id}/cancel"))["status"] == "cancelled"
    await api.advance(days=2)

    assert counts(await api.get(f"/executions/{id}")) == {"cancelled": 1500}
    assert len(receiver.requests) == 1500
    assert await api.items("/subscribers", tag="late") == []
    await api.post(f"/executions/{id}/resume", expect=409)


async def test_cancelling_a_triggered_execution_leaves_the_workflow_listening(api):
    await api.publish(workflow(delay(), trigger=on_event("go")))
    await api.event("go", "ana")
    await api.post(f"/executions/{(await api.get('/workflows/flow'))['execution_id']}/cancel")
    await api.event("go", "ana")
    await api.settle()
    assert [run["status"] for run in await api.items("/runs")] == ["waiting", "cancelled"]


async def test_one_run_can_be_paused_resumed_and_cancelled(api):
    await api.add_people(3)
    await api.publish(workflow(delay(), tag("through")))
    await api.start()
    await api.settle()
    runs = {run["subscriber"]: run["id"] for run in await api.items("/runs")}
    assert (await api.post(f"/runs/{runs['p0']}/pause"))["paused"]
    assert (await api.post(f"/runs/{runs['p1']}/cancel"))["status"] == "cancelled"

    async def through():
        return [one["external_id"] for one in await api.items("/subscribers", tag="through")]

    await api.advance(days=2)
    assert await through() == ["p2"]
    await api.post(f"/runs/{runs['p0']}/resume")
    await api.settle()
    assert await through() == ["p0", "p2"]
    await api.post(f"/runs/{runs['p1']}/resume", expect=409)


async def test_failed_runs_wait_with_their_cause_for_a_retry_or_a_skip(api):
    await api.add_people(4)
    await api.put("/subscribers/p0", {"attributes": {"plan": "pro"}})
    copy = act("subscriber.update", attributes={"was": "{{ subscriber.attributes.plan }}"})
    await api.publish(workflow(copy, tag("through")))
    id = await api.start()
    await api.settle()
    stuck = {run["subscriber"]: run for run in await api.items("/runs", status="paused_error")}
    assert sorted(stuck) == ["p1", "p2", "p3"]
    assert "subscriber.attributes.plan" in stuck["p1"]["error"]

    await api.put("/subscribers/p1", {"attributes": {"plan": "free"}})
    assert (await api.post(f"/runs/{stuck['p1']['id']}/retry"))["status"] == "completed"
    assert (await api.get("/subscribers/p1"))["attributes"]["was"] == "free"
    assert counts(await api.post(f"/executions/{id}/retry")) == {"completed": 2, "paused_error": 2}
    execution = await api.post(f"/executions/{id}/skip")
    assert (execution["status"], execution["steps"]["main"]["entered"]) == ("completed", 4)
    assert len(await api.items("/subscribers", tag="through")) == 4


async def test_a_run_whose_write_is_refused_does_not_block_its_batch(api):
    await api.add_people(50)
    await api.put("/subscribers/p7", {"name": "%00"})
    # PostgreSQL cannot store the character that this decodes to.
    decode = act("subscriber.update", attributes={"plain": "{{ subscriber.name | url_decode }}"})
    await api.publish(workflow(tag("seen"), decode))
    id = await api.start()
    await api.settle()

    assert counts(await api.get(f"/executions/{id}")) == {"completed": 49, "paused_error": 1}
    [stuck] = await api.items("/runs", status="paused_error")
    assert (stuck["subscriber"], "database refused" in stuck["error"]) == ("p7", True)
    await api.put("/subscribers/p7", {"name": "Mended"})
    await api.post(f"/runs/{stuck['id']}/retry")
    assert len(await api.items("/subscribers", tag="seen")) == 50
    assert (await api.get(f"/executions/{id}"))["steps"]["main"]["entered"] == 50


async def test_the_visit_counter_stops_a_runaway_loop(api):
    await api.add_people(1)
    await api.publish(workflow(step("again", delay(1, "seconds"), goto("again")), max_visits=5))
    await api.start()
    await api.advance(hours=1)
    [run] = await api.items("/runs")
    assert (run["status"], "'again' 6 times" in run["error"]) == ("paused_error", True)
    assert (await api.post(f"/runs/{run['id']}/retry"))["status"] == "waiting"


async def test_conditions_can_ask_when_an_event_last_happened(api):
    await api.add_people(2)
    await api.event("order.paid", "p0")
    await api.advance(days=5)
    await api.event("order.paid", "p1")
    recent = [where("subscriber.events.order.paid", "within_last", {"duration": 2, "unit": "days"})]
    await api.publish(
        workflow(step("a", branch(recent, "b", "c")), step("b", tag("recent")), step("c"))
    )
    await api.start()
    await api.settle()
    assert [one["external_id"] for one in await api.items("/subscribers", tag="recent")] == ["p1"]


async def test_a_test_project_captures_what_has_no_connector(api):
    await api.put("/subscribers/ana", {"email": "ana@example.com", "name": "<Ana>"})
    await api.publish(workflow(email("Hi {{ subscriber.name }}", "<p>{{ subscriber.name }}</p>")))
    await api.start()
    await api.settle()
    [delivery] = await api.items("/deliveries")
    assert (delivery["status"], delivery["captured"]) == ("sent", True)
    await api.put("/subscribers/ana", {"name": "Changed since"})
    [message] = await api.messages()
    assert message["subject"] == "Hi <Ana>"
    assert message["html"].startswith("<p>&lt;Ana&gt;</p>")


async def test_a_live_project_with_no_connector_loses_nobody(new_project, mail):
    api = await new_project(is_test=False)
    await api.add_people(2)
    assert "no email connector" in (await api.publish(workflow(email())))["warnings"][0]["message"]
    id = await api.start()
    await api.settle()
    assert counts(await api.get(f"/executions/{id}")) == {"paused_error": 2}

    await api.put("/connectors/mail", mail.connector())
    await api.post(f"/executions/{id}/retry")
    await api.settle()
    assert len(mail.recipients) == 2
    await api.post("/clock", {"advance_seconds": 1}, expect=409)
