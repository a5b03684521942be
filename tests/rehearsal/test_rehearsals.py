import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from rumbo.audience.subscribers import find_subscribers
from rumbo.consent.opt_outs import Choice, set_consent
from rumbo.rehearsal import rehearsals
from rumbo.rehearsal.plans import Odds
from tests.support.documents import act, branch, delay, email, goto, step, tag, where, workflow

ZONE = ZoneInfo("America/Guatemala")


async def rehearse(api, key="flow", **plan):
    started = await api.post(f"/workflows/{key}/rehearsals", {"audience": {"all": True}, **plan})
    await api.settle()
    found = await api.get(f"/rehearsals/{started['id']}")
    assert (found["status"], found["progress"]) == ("completed", 1)
    return found


async def opt_out(api, external_id, topic=None):
    async with api.runtime.transaction(api.project.id) as tx:
        ids = await find_subscribers(tx, [external_id])
        await set_consent(tx, [Choice(ids[external_id], "email", topic)], source="api")


def split(*targets):
    return act("flow.split", branches=[{"weight": 1, "goto_step_id": name} for name in targets])


def wait_for(event, **config):
    return act(
        "flow.wait_for_event", event=event, timeout_duration=2, timeout_unit="days", **config
    )


async def test_a_draft_is_rehearsed_without_sending_or_changing_anything(api):
    await api.add_people(6, attributes={"code": "A"})
    await api.put("/subscribers/p0", {"email": None})
    await api.put("/subscribers/p1", {"attributes": {"code": None}})
    await opt_out(api, "p2")
    greeting = email("Hi {{ subscriber.name }}", "<p>{{ subscriber.attributes.code }}</p>")
    await api.put("/workflows/flow", workflow(greeting, tag("seen"), delay(2), email("Later")))

    found = await rehearse(api)

    assert (found["people"], found["steps"], found["runs"]["completed"]) == (6, {"main": 6}, 6)
    first, later = found["messages"]
    assert (first["channel"], first["count"], later["count"]) == ("email", 3, 4)
    days = [datetime.fromisoformat(day["day"]) for day in found["messages"]]
    assert days[1] - days[0] == timedelta(days=2)
    assert {
        (s["kind"], s["reason"], s["count"], *s["examples"])
        for s in found["setbacks"]
        if s["action"] == 0
    } == {
        ("skipped", "There is no email address to write to.", 1, "p0"),
        ("skipped", "The person has opted out of email.", 1, "p2"),
        (
            "failed",
            "Cannot write the html: subscriber.attributes.code has no value (line 1).",
            *(1, "p1"),
        ),
    }
    samples = [(s["subscriber"], s["message"]["subject"]) for s in found["samples"]]
    assert samples[:3] == [(f"p{n}", f"Hi Person {n}") for n in (3, 4, 5)]
    assert await api.items("/runs") == await api.items("/deliveries") == []
    assert (await api.get("/subscribers/p3"))["tags"] == []


async def test_events_follow_the_assumptions_and_otherwise_time_out(api):
    await api.add_people(400)
    await api.put(
        "/workflows/flow",
        workflow(
            step("wait", wait_for("paid", on_timeout_step="remind"), goto("thank")),
            step("thank", email("Thanks for {{ event.data.total }}")),
            step("remind", email("Reminder")),
        ),
    )
    default = await rehearse(api)
    assert default["steps"] == {"wait": 400, "thank": 0, "remind": 400}
    assert [(q["step"], q["kind"]) for q in default["assumable"]] == [("wait", "event")]

    paid = {"step": "wait", "event": {"name": "paid", "data": {"total": 5}}}
    late = {**paid, "percent": 50, "after": {"duration": 3, "unit": "days"}}
    assumed = await rehearse(api, assumptions=[{**paid, "percent": 25}, late])
    assert 70 < assumed["steps"]["thank"] == 400 - assumed["steps"]["remind"] < 130
    assert assumed["samples"][0]["message"]["subject"] == "Thanks for 5"


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"assumptions": [{"step": "mian", "reply": "yes"}]}, "Did you mean 'main'?"),
        ({"assumptions": [{"step": "main", "reply": "yes"}]}, "waits for any reply"),
        ({"assumptions": [{"step": "main", "event": {"name": "x"}}] * 2}, "more than 100"),
        ({"audience": {"subscribers": ["nobody"]}}, "no subscriber 'nobody'"),
    ],
)
async def test_a_plan_that_does_not_fit_is_refused(api, plan, message):
    await api.put("/workflows/flow", workflow(wait_for("paid")))
    assert message in (await api.post("/workflows/flow/rehearsals", plan, expect=422))["detail"]


async def test_versions_earlier_runs_and_runs_about_nobody(api):
    await api.add_people(3)
    await api.publish(workflow(step("old", delay()), reentry={"rule": "once"}))
    await api.start({"subscribers": ["p0"]})
    await api.put("/workflows/flow", workflow(step("new", goto("missing"))))
    await api.post("/workflows/flow/rehearsals", {}, expect=422)

    found = await rehearse(api, version=1)
    assert (found["steps"], found["refused"]) == ({"old": 2}, {"once": 1})
    assert (await rehearse(api, version=1, audience=None))["steps"] == {"old": 1}
    await api.delete(f"/rehearsals/{found['id']}")
    await api.get(f"/rehearsals/{found['id']}", expect=404)


async def test_a_large_audience_is_shared_out_and_counted_once(api, monkeypatch):
    monkeypatch.setattr(rehearsals, "_PART_SIZE", 70)
    await api.add_people(333)
    await api.put("/workflows/flow", workflow(email()))
    found = await rehearse(api)
    assert len((await api.sql("SELECT chores FROM rehearsals"))[0][0]) > 1
    assert (found["people"], found["steps"], len(found["samples"])) == (333, {"main": 333}, 3)


async def test_people_who_differ_in_nothing_that_matters_share_a_simulation(api, monkeypatch):
    cap = {"channel": "email", "limit": 1, "duration": 3, "unit": "days"}
    await api.put("/project", {"settings": {"frequency_caps": [cap]}})
    await api.add_people(12)
    await api.publish(workflow(email()), "earlier")
    for number in range(12):
        await api.start({"subscribers": [f"p{number}"]}, "earlier")
        await api.advance(hours=5)
    greeting = email("{{ subscriber.name | split: ' ' | first | truncate: 9 }}")
    await api.put("/workflows/flow", workflow(delay(2), greeting))
    simulated = []
    monkeypatch.setattr(rehearsals, "_sample", lambda *_: None)
    monkeypatch.setattr(Odds, "expectations", lambda *_: simulated.append(1) or {})

    found = await rehearse(api)
    # Four of them had their earlier message less than a day ago.
    assert (found["messages"][0]["count"], found["setbacks"][0]["count"]) == (8, 4)
    assert len(simulated) <= 3


async def test_a_change_can_be_tried_on_those_who_have_been_through(api):
    await api.add_people(3)
    await api.put("/subscribers/p0", {"name": None})
    named = {"type": "manual", "conditions": [where("subscriber.name", "exists")]}
    await api.publish(workflow(email(), trigger=named, reentry={"rule": "once"}))
    await api.start()
    await api.settle()
    assert (await rehearse(api))["refused"] == {"conditions": 1, "once": 2}
    found = await rehearse(api, as_new=True)
    assert (found["refused"], found["steps"]) == ({"conditions": 1}, {"main": 2})


async def test_a_broadcast_is_rehearsed(api):
    await api.add_people(3)
    await opt_out(api, "p1")
    broadcast = {"audience": {"all": True}, "message": {"subject": "Sale"}}
    await api.post("/broadcasts/rehearsals", broadcast, expect=422)
    broadcast["message"]["text"] = "Until Sunday."
    started = await api.post("/broadcasts/rehearsals", broadcast)
    await api.settle()
    found = await api.get(f"/rehearsals/{started['id']}")
    assert (found["messages"][0]["count"], found["setbacks"][0]["examples"]) == (2, ["p1"])
    assert await api.items("/workflows") == await api.items("/deliveries") == []


def random_conditions(dice):
    days = {"duration": dice.randint(1, 6), "unit": "days"}
    pool = [
        where("subscriber.tags", "contains", dice.choice("abc")),
        where("subscriber.tags", "not_contains", dice.choice("abc")),
        where("subscriber.tags.size", "gt", 1),
        where("subscriber.segments", "contains", "keen"),
        where("subscriber.attributes.score", dice.choice(["gt", "lte", "eq"]), dice.randint(0, 5)),
        where("subscriber.attributes.seen", dice.choice(["within_last", "older_than"]), days),
        where("subscriber.name", "ends_with", str(dice.randint(0, 9))),
        where("subscriber.attributes.copy", "eq", "3"),
        {"field": "subscriber.attributes.score", "operator": "gt"}
        | {"value_from": "subscriber.attributes.bar"},
    ]
    chosen = dice.sample(pool, dice.randint(1, 2))
    return [{"any": chosen}] if dice.random() < 0.3 else chosen


def random_workflow(dice):
    names = [f"s{n}" for n in range(dice.randint(3, 6))]
    score = "subscriber.attributes.score"
    bodies = [
        "Hi {{ subscriber.name }}",
        "{{ subscriber.attributes.bar }}",
        f"{{% if {score} > 2 %}}{{{{ subscriber.attributes.bar }}}}{{% endif %}}.",
        f"{{{{ 10 | divided_by: {score} }}}}",
        "{{ subscriber.name | split: ' ' | first }} {{ subscriber.attributes.seen | date: '%F' }}",
    ]
    steps = []
    for position, name in enumerate(names):
        later = names[position + 1 :]
        makers = [
            lambda: email("Hi", dice.choice(bodies), on_error=dice.choice(["pause", "continue"])),
            lambda: email("News", topic="news"),
            lambda: act("comms.send_push", title=dice.choice(bodies)),
            lambda: delay(dice.randint(1, 2)),
            lambda: tag(dice.choice("abc")),
            lambda: act("subscriber.tag", remove=[dice.choice("abc")]),
            lambda: act("subscriber.update", attributes={"copy": f"{{{{ {score} }}}}"}),
            lambda: act("flow.wait_until", time="09:00"),
            lambda: act("flow.digest", duration=3, unit="hours"),
        ]
        actions = [dice.choice(makers)() for _ in range(dice.randint(0, 3))]
        if later:
            ways = (later[0], dice.choice(later))
            cases = [{"conditions": random_conditions(dice), "goto_step_id": w} for w in ways]
            actions += dice.choice(
                [
                    [branch(random_conditions(dice), *ways)],
                    [branch(random_conditions(dice), *reversed(ways))],
                    [split(*ways)],
                    [act("flow.switch", cases=cases, default_step_id=later[0])],
                    [wait_for("paid", on_timeout_step=later[0])],
                    [delay(), branch(random_conditions(dice), names[0], later[0])],
                ]
            )
        steps.append(step(name, *actions))
    trigger = {"type": "manual", "conditions": random_conditions(dice) * (dice.random() < 0.3)}
    exit = {"conditions": random_conditions(dice) * (dice.random() < 0.3)}
    return workflow(*steps, trigger=trigger, exit=exit, max_visits=2)


def random_person(dice, number, now):
    # Half an hour off the edge of any period, so that the seconds that a test takes do not count.
    seen = now - timedelta(days=dice.randint(0, 5), minutes=30)
    attributes = {
        "score": dice.randint(0, 5),
        "bar": dice.randint(0, 5),
        "seen": seen.isoformat(),
    }
    return {
        "external_id": f"p{number}",
        "email": f"p{number}@example.com" if dice.random() < 0.9 else None,
        "name": f"Person {number}" if dice.random() < 0.9 else None,
        "timezone": dice.choice([None, "Europe/Madrid"]),
        "tags": dice.sample("abc", dice.randint(0, 2)),
        "attributes": {name: value for name, value in attributes.items() if dice.random() < 0.9},
    }


@pytest.mark.parametrize("seed", range(12))
async def test_its_counts_equal_those_of_a_real_execution(api, seed):
    dice = random.Random(seed)
    now = (datetime.now(UTC) + timedelta(days=1)).replace(hour=18, minute=10)
    await api.post("/clock", {"to": now.isoformat()})
    people = [random_person(dice, number, now) for number in range(80)]
    await api.post("/subscribers/batch", {"subscribers": people})
    await opt_out(api, "p1")
    await opt_out(api, "p2", "news")
    keen = [where("subscriber.tags", "contains", "a"), where("subscriber.attributes.bar", "lt", 4)]
    await api.put("/segments/keen", {"name": "Keen", "conditions": keen})
    for number in range(12):
        device = {"token": f"t{number}", "platform": "ios"}
        await api.post(f"/subscribers/p{dice.randrange(10)}/devices", device)
    if seed % 2:
        cap = {"channel": "email", "limit": 1, "duration": 31, "unit": "hours"}
        quiet = {"start": "19:00", "end": "07:20"}
        await api.put("/project", {"settings": {"frequency_caps": [cap], "quiet_hours": quiet}})
    await api.publish(random_workflow(dice))

    rehearsed = await rehearse(api)
    execution = await api.start()
    await api.advance(days=200)

    real = await api.get(f"/executions/{execution}")
    assert rehearsed["step_counts"] == real["steps"]
    assert rehearsed["steps"] == {name: step["entered"] for name, step in real["steps"].items()}
    assert sum(rehearsed["refused"].values()) == real["refused"]
    deliveries = await api.items("/deliveries")
    assert {(m["day"], m["channel"]): m["count"] for m in rehearsed["messages"]} == Counter(
        (str(datetime.fromisoformat(d["finished_at"]).astimezone(ZONE).date()), d["channel"])
        for d in deliveries
        if d["status"] == "sent"
    )
    stopped = Counter()
    for setback in rehearsed["setbacks"]:
        if setback["action_type"].startswith("comms.") and "runaway" not in setback["reason"]:
            stopped[setback["reason"]] += setback["count"]
    assert stopped == Counter(d["reason"] for d in deliveries if d["status"] != "sent")
