import asyncio
from datetime import datetime, timedelta

import pytest

from rumbo.segments import building
from tests.support.documents import branch, delay, step, tag, where, workflow

VIP = [where("subscriber.tags", "contains", "vip")]
WEEK = {"duration": 7, "unit": "days"}


async def define(api, conditions, key="s", **options):
    return await api.put(f"/segments/{key}", {"name": "S", "conditions": conditions}, **options)


async def members(api, key="s"):
    return [one["external_id"] for one in await api.items(f"/segments/{key}/subscribers")]


async def on_entry(api, *actions):
    trigger = {"type": "segment.entered", "segment": "s"}
    await api.publish(
        workflow(*actions or [tag("in")], trigger=trigger, reentry={"rule": "always"})
    )


async def entries(api):
    await api.settle()
    return sorted(run["subscriber"] for run in await api.items("/runs"))


async def test_members_follow_their_data_and_only_entering_starts_a_journey(api):
    await api.add_people(2, tags=["vip"])
    assert (await define(api, VIP))["count"] == 2
    await on_entry(api)
    await api.put("/subscribers/new", {"tags": ["vip"]})
    await api.put("/subscribers/p0", {"tags": []})
    await api.put("/subscribers/p1", {"tags": ["vip", "other"]})
    assert (await members(api), await entries(api)) == (["p1", "new"], ["new"])
    await api.post("/subscribers/p0/tags", {"add": ["vip"]})
    assert await entries(api) == ["new", "p0"]


async def test_editing_starts_nothing_and_leaves_a_wait_alone(api):
    await api.add_people(3)
    await define(api, VIP)
    await on_entry(api, delay(7), tag("waited"))
    await api.put("/subscribers/p0", {"tags": ["vip"]})
    await api.settle()
    waiting = await api.items("/runs")
    assert (await define(api, []))["count"] == 3
    await define(api, VIP)
    await api.settle()
    assert len(waiting) == 1
    assert await api.items("/runs") == waiting


async def test_time_alone_moves_people_in_and_out(api):
    await api.event("paid", "early")
    await define(api, [where("subscriber.events.paid", "within_last", WEEK)], "active")
    await define(api, [where("subscriber.events.paid", "older_than", WEEK)])
    await on_entry(api, delay(1), tag("missed"))
    await api.advance(days=3)
    await api.event("paid", "late")
    await api.advance(days=3)
    assert (await members(api, "active"), await members(api)) == (["early", "late"], [])
    await api.advance(days=2, minutes=1)
    assert (await members(api, "active"), await members(api)) == (["late"], ["early"])
    assert (await api.get("/subscribers/early"))["tags"] == ["missed"]
    await api.event("paid", "late")
    await api.advance(days=5)
    assert await entries(api) == ["early"]


async def test_an_event_enters_unless_it_is_history(api):
    await define(api, [where("subscriber.events.paid", "exists")])
    await on_entry(api)
    long_ago = datetime.fromisoformat((await api.get("/clock"))["now"]) - timedelta(days=9)
    await api.post("/events", {"name": "paid", "subscriber": "old", "occurred_at": str(long_ago)})
    await api.event("paid", "new")
    assert (await members(api), await entries(api)) == (["old", "new"], ["new"])


async def test_a_condition_sees_a_tag_that_the_run_has_just_added(api):
    await api.add_people(1)
    await define(api, VIP)
    check = branch([where("subscriber.segments", "contains", "s")], "yes", "no")
    await api.publish(
        workflow(step("first", tag("vip"), check), step("yes", tag("seen")), step("no"))
    )
    await api.start()
    await api.settle()
    assert (await api.get("/subscribers/p0"))["tags"] == ["seen", "vip"]
    assert await members(api) == ["p0"]
    assert await api.items("/subscribers/p0/segments") == [{"key": "s", "name": "S"}]
    await api.delete("/segments/s", expect=409)


async def test_a_segment_is_right_while_it_is_being_built(api, monkeypatch):
    monkeypatch.setattr(building, "_BUILD_STEP", 2)
    await api.add_people(6, tags=["vip"])
    await api.put("/subscribers/q0", {})
    await api.put("/subscribers/q1", {})
    await api.event("paid", "p4")
    saved = await define(api, [{"any": [*VIP, where("subscriber.events.paid", "exists")]}])
    assert (saved["status"], saved["count"]) == ("running", None)
    await on_entry(api)
    await api.put("/subscribers/p5", {"tags": ["vip", "other"]})
    await api.event("paid", "p4")
    await api.put("/subscribers/q0", {"tags": ["vip"]})
    await api.event("paid", "q1")
    await api.put("/subscribers/p3", {"tags": []})
    expected = ["p0", "p1", "p2", "p4", "p5", "q0", "q1"]
    assert await members(api) == expected
    assert await entries(api) == ["q0", "q1"]
    assert (await members(api), (await api.get("/segments/s"))["count"]) == (expected, 7)


async def test_changes_in_flight_are_not_lost_to_a_build(api):
    both = [*VIP, where("subscriber.events.paid", "exists")]
    await api.add_people(15)
    changes = [
        change
        for n in range(15)
        for change in (api.put(f"/subscribers/p{n}", {"tags": ["vip"]}), api.event("paid", f"p{n}"))
    ]
    await asyncio.gather(*changes[:8], define(api, both), *changes[8:])
    assert len(await members(api)) == 15


async def test_a_segment_is_an_audience(api):
    await api.add_people(3)
    await api.put("/subscribers/p1", {"tags": ["vip"]})
    await define(api, VIP)
    await api.publish(workflow(tag("sent")))
    await api.start({"segment": "s"})
    assert await entries(api) == ["p1"]
    await api.post("/workflows/flow/executions", {"audience": {"segment": "x"}}, expect=422)
    preview = await api.post("/segments/preview", {"conditions": VIP})
    assert (preview["count"], preview["total"], len(preview["sample"])) == (1, 3, 1)


async def test_a_merge_enters_once_and_only_if_neither_was_in(api):
    await define(api, [*VIP, where("subscriber.events.paid", "exists")])
    await on_entry(api)
    await api.put("/subscribers/ana", {"tags": ["vip"]})
    await api.event("paid", "visitor")
    await api.post("/subscribers/ana/merge", {"source": "visitor"})
    await api.put("/subscribers/ana-2", {})
    await api.post("/subscribers/ana-2/merge", {"source": "ana"})
    assert (await members(api), await entries(api)) == (["ana-2"], ["ana-2"])


@pytest.mark.parametrize(
    ("field", "hint"),
    [
        ("subscriber.plan", "subscriber.attributes.plan"),
        ("subscriber.segments", "Repeat"),
        ("trigger.data.x", "start with"),
    ],
)
async def test_a_field_that_no_subscriber_has_is_refused(api, field, hint):
    assert hint in (await define(api, [where(field, "exists")], expect=422))["detail"]


async def test_publishing_refuses_a_misspelt_segment(api):
    await define(api, VIP, "churned")
    check = branch([where("subscriber.segments", "not_contains", "churnd")], "end", "end")
    await api.put("/workflows/flow", workflow(step("first", check), step("end")))
    assert "'churned'?" in (await api.post("/workflows/flow/publish", expect=422))["detail"]
