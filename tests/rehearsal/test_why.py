import ast
import inspect

from rumbo.engine.action import ACTIONS
from rumbo.engine.operators import OPERATORS
from rumbo.insights import spanish, why_routes, wording
from tests.support.documents import act, branch, delay, email, on_event, step, where, workflow

PRO = where("subscriber.attributes.plan", "eq", "pro")
VIP = where("subscriber.tags", "contains", "vip")


async def why(api, subscriber="p0"):
    return await api.get("/workflows/flow/why", subscriber=subscriber)


def seen(line):
    return [finding["text"] for finding in line["findings"]]


async def test_why_someone_did_not_enter(api):
    await api.add_people(2, attributes={"plan": "free"})
    await api.event("signed_up", "p1")
    document = workflow(email(), trigger=on_event("signed_up", conditions=[PRO]))
    await api.put("/workflows/flow", document)
    assert "has not been published" in (await why(api))["summary"]["text"]
    await api.publish(document)
    assert "'signed_up' has never been reported" in (await why(api))["summary"]["text"]
    assert "before this version was published" in (await why(api, "p1"))["summary"]["text"]

    await api.event("signed_up", "p0")
    await api.put("/subscribers/p0", {"attributes": {"plan": "pro"}})
    summary = (await why(api))["summary"]
    assert summary["text"] == "They did not enter, because the trigger's conditions did not hold."
    assert seen(summary) == ['subscriber.attributes.plan is "pro": no, it was "free".']
    summary = (await api.get("/workflows/flow/why", subscriber="p0", language="es"))["summary"]
    assert summary["text"] == "No entró porque no se cumplieron las condiciones del disparador."
    assert seen(summary) == ['subscriber.attributes.plan es "pro": no, era "free".']
    await api.get("/workflows/flow/why", subscriber="nobody", expect=404)


def test_every_phrase_has_its_spanish():
    said = {
        phrase.value
        for module in (wording, why_routes)
        for call in ast.walk(ast.parse(inspect.getsource(module)))
        if isinstance(call, ast.Call) and ast.unparse(call.func).endswith("say")
        for first in call.args[:1]
        for phrase in ([first.body, first.orelse] if isinstance(first, ast.IfExp) else [first])
        if isinstance(phrase, ast.Constant)
    }
    said |= {*why_routes._REFUSALS.values(), *why_routes._LOSSES.values()}
    said |= {wording._VERBS.get(name, name.replace("_", " ")) for name in OPERATORS}
    said |= {f"a {one.assumes}" for one in ACTIONS.values() if one.assumes not in (None, "event")}
    assert said - spanish.PHRASES.keys() == set()
    assert all(english.count("{}") == text.count("{}") for english, text in spanish.PHRASES.items())


async def test_each_branch_each_skip_and_what_comes_next(api):
    await api.add_people(1, email=None, tags=["new", "vip"], timezone="Asia/Tokyo")
    cases = [{"conditions": [c], "goto_step_id": "rest"} for c in (PRO, VIP)]
    await api.publish(
        workflow(
            step("first", email(), branch([{"any": [PRO, VIP]}], "second", "rest")),
            step("second", act("flow.switch", cases=cases, default_step_id="rest")),
            step("rest", delay(2), email()),
        )
    )
    await api.start()
    await api.settle()

    found = await why(api)
    skipped, condition, switch = found["runs"][0]["lines"]
    assert skipped["text"].endswith("was skipped. There is no email address to write to.")
    assert condition["text"] == "Condition: went to 'second'."
    expected = [
        'subscriber.attributes.plan is "pro": no, it had no value.',
        'subscriber.tags contains "vip": yes, it was ["new","vip"].',
    ]
    assert seen(condition) == seen(switch) == expected
    assert found["summary"]["text"].endswith("(Asia/Tokyo). Then comes: Send email.")
    assert seen(found["summary"]) == [
        "A message by email was skipped. There is no email address to write to."
    ]
    assert found["summary"]["at"] == (await api.items("/runs"))[0]["wake_at"]


async def test_a_wait_for_an_event_and_an_exit(api):
    await api.add_people(1)
    wait = act("flow.wait_for_event", event="paid", on_timeout_step="late")
    await api.publish(workflow(step("wait", wait), step("late"), exit={"conditions": [PRO]}))
    await api.start()
    await api.settle()
    text = (await why(api))["summary"]["text"]
    assert text.startswith("It is waiting for the event 'paid'.")
    assert text.endswith("it goes to 'late'.")

    await api.put("/subscribers/p0", {"attributes": {"plan": "pro"}})
    await api.settle()
    exited = (await why(api))["runs"][0]["lines"][-2]
    assert seen(exited) == ['subscriber.attributes.plan is "pro": yes, it was "pro".']


async def test_a_bounce_after_the_run_has_ended_is_in_the_summary(api):
    await api.add_people(1)
    await api.publish(workflow(email()))
    await api.start()
    await api.settle()
    await api.sql("UPDATE deliveries SET status = 'bounced', reason = 'No such mailbox.'")
    summary = (await why(api))["summary"]
    assert summary["text"] == "The run completed."
    assert seen(summary) == ["A message by email bounced. No such mailbox."]
