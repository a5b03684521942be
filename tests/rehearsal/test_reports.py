import pytest

from rumbo.insights.uncertainty import Rate, clear_leader
from tests.support.documents import act, email, on_event, step, where, workflow


def test_intervals_and_leaders():
    assert Rate(263, 81).interval() == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert Rate(20, 0).interval() == pytest.approx((0, 0.1611), abs=1e-4)
    assert clear_leader({"a": Rate(70, 56), "b": Rate(80, 48), "unused": Rate(0, 0)}) == "a"
    assert clear_leader({"a": Rate(10, 3), "b": Rate(10, 1)}) is None


async def test_a_split_is_stable_and_its_conversions_are_counted_by_branch(api):
    weights = [{"weight": 3, "goto_step_id": "a"}, {"weight": 1, "goto_step_id": "b"}]
    goal = {
        "event": "paid",
        "conditions": [where("event.data.total", "gt", 0)],
        "within": {"duration": 2, "unit": "days"},
    }
    steps = step("split", act("flow.split", branches=weights)), step("a"), step("b", email())
    await api.add_people(200)
    await api.publish(workflow(*steps, goal=goal))
    in_b = []
    for _ in range(2):
        execution = await api.start()
        await api.settle()
        in_b.append(
            sorted(r["subscriber"] for r in await api.items("/runs", execution=execution, step="b"))
        )
    assert in_b[0] == in_b[1]
    assert 25 < len(in_b[0]) < 75

    await api.advance(days=1)
    *buyers, free, late = in_b[0]
    events = [{"name": "paid", "subscriber": one, "data": {"total": 5}} for one in buyers * 2]
    await api.post("/events/batch", {"events": events})
    await api.event("paid", free, total=0)
    await api.advance(days=2)
    await api.event("paid", late, total=5)

    report = await api.get("/workflows/flow/report", days=5)
    assert [day["entered"] for day in report["days"]] == [0, 400, 0, 0, 0]
    assert [day["converted"] for day in report["days"]] == [0, 0, len(buyers), 0, 0]
    assert report["totals"]["sent"] == 2 * len(in_b[0])
    [split] = report["splits"]
    assert [(b["step"], b["people"], b["converted"]) for b in split["branches"]] == [
        ("a", 200 - len(in_b[0]), 0),
        ("b", len(in_b[0]), len(buyers)),
    ]
    assert split["leader"] == "b"


async def test_what_became_of_messages_is_counted_on_its_day(api):
    await api.add_people(3)
    await api.publish(workflow(email(), trigger=on_event("paid"), goal={"event": "paid"}))
    for person in ("p0", "p1", "p2"):
        await api.event("paid", person)
    await api.advance(days=1)
    await api.sql(
        "UPDATE deliveries SET status = 'read', clicked_at = finished_at + interval '1 day',"
        " unsubscribed_at = CASE WHEN address LIKE 'p0%' THEN finished_at END"
        " WHERE address NOT LIKE 'p2%'"
    )
    first, second = (await api.get("/workflows/flow/report", days=2))["days"]
    counted = [
        {name: n for name, n in day.items() if n and name != "day"} for day in (first, second)
    ]
    assert counted == [{"entered": 3, "sent": 3, "delivered": 2, "unsubscribed": 1}, {"clicked": 2}]
