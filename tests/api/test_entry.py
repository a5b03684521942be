import asyncio
from datetime import datetime, timedelta

import pytest

from tests.support.documents import delay, on_event, tag, where, workflow


async def statuses(api):
    return [run["status"] for run in reversed(await api.items("/runs"))]


@pytest.mark.parametrize(
    ("rule", "on_tuesday", "in_the_end", "refusals"),
    [
        (None, ["waiting"], ["completed"] * 2, ["not_while_inside"]),
        ("once", ["waiting"], ["completed"], ["once", "once"]),
        ("restart", ["cancelled", "waiting"], ["cancelled", "completed", "completed"], []),
        ("always", ["waiting", "waiting"], ["completed"] * 3, []),
    ],
)
async def test_entering_again_follows_the_rule(api, rule, on_tuesday, in_the_end, refusals):
    await api.publish(workflow(delay(3), trigger=on_event("go"), reentry={"rule": rule}))
    await api.event("go", "ana")
    await api.advance(days=1)
    await api.event("go", "ana")
    await api.settle()
    assert await statuses(api) == on_tuesday
    await api.advance(days=5)
    await api.event("go", "ana")
    await api.advance(days=5)
    assert await statuses(api) == in_the_end
    assert [one["reason"] for one in await api.items("/refused-entries")] == refusals


async def test_a_workflow_that_never_waits_takes_every_entry(api):
    await api.publish(workflow(tag("a"), trigger=on_event("go")))
    await api.post("/events/batch", {"events": [{"name": "go", "subscriber": "ana"}] * 3})
    assert len(await api.items("/runs")) == 3


async def test_simultaneous_events_for_a_new_person_start_one_run(api):
    await api.publish(workflow(delay(), trigger=on_event("go")))
    await asyncio.gather(*(api.event("go", "ana") for _ in range(12)))
    assert (len(await api.items("/runs")), len(await api.items("/events"))) == (1, 12)


async def test_a_key_counts_each_order_apart(api):
    reentry = {"rule": "once", "key": "trigger.data.order"}
    await api.publish(workflow(delay(), trigger=on_event("go"), reentry=reentry))
    for order in (1, 2, 1, "2"):
        await api.event("go", "ana", order=order)
    assert len(await api.items("/runs")) == 2


async def test_a_cooldown_counts_from_the_end_of_the_last_run(api):
    await api.publish(workflow(delay(), trigger=on_event("go"), reentry={"cooldown_hours": 12}))
    for hours in (30, 7, 0):
        await api.event("go", "ana")
        await api.advance(hours=hours)
    assert await statuses(api) == ["completed", "waiting"]


async def test_a_run_stuck_on_an_error_blocks_nobody(api):
    failing = {
        "action_type": "subscriber.update",
        "config": {"attributes": {"a": "{{ trigger.data.a }}"}},
    }
    await api.publish(workflow(failing, delay(), trigger=on_event("go")))
    await api.event("go", "ana")
    await api.settle()
    await api.event("go", "ana", a=1)
    await api.settle()
    assert await statuses(api) == ["paused_error", "waiting"]


async def test_a_second_start_passes_over_those_still_inside(api):
    await api.add_people(3)
    await api.publish(workflow(delay()))
    await api.start({"subscribers": ["p0"]})
    execution = await api.get(f"/executions/{await api.start()}")
    assert (execution["runs"]["running"], execution["refused"]) == (2, 1)


async def test_trigger_conditions_see_the_event_and_the_person(api):
    conditions = [
        where("trigger.data.total", "gt", 100),
        where("subscriber.tags", "contains", "vip"),
    ]
    await api.publish(workflow(tag("a"), trigger=on_event("order", conditions=conditions)))
    await api.put("/subscribers/ana", {"tags": ["vip"]})
    for person, total in (("ana", 50), ("ana", 150), ("bo", 150)):
        await api.event("order", person, total=total)
    [run] = await api.items("/runs")
    assert (run["subscriber"], run["context"]["trigger"]["data"]) == ("ana", {"total": 150})


async def test_old_events_and_disabled_workflows_start_nothing(api):
    await api.publish(workflow(tag("a"), trigger=on_event("go")))
    old = {"name": "go", "subscriber": "ana", "occurred_at": "2020-01-01T00:00:00Z"}
    await api.post("/events", old)
    await api.post("/workflows/flow/disable")
    await api.event("go", "ana")
    assert await api.items("/runs") == []
    await api.post("/workflows/flow/enable")
    await api.post("/events", old | {"start_workflows": True})
    assert len(await api.items("/runs")) == 1


async def test_a_one_time_start_fires_once_however_often_it_is_published(api):
    await api.add_people(3)
    at = datetime.fromisoformat((await api.get("/clock"))["now"]) + timedelta(hours=1)
    trigger = {"type": "scheduled", "at": at.isoformat(), "audience": {"all": True}}
    await api.publish(workflow(tag("a"), trigger=trigger))
    await api.advance(hours=1, seconds=1)
    for _ in range(4):
        await api.post("/workflows/flow/disable")
        await api.post("/workflows/flow/enable")
        await api.publish(workflow(tag("a"), trigger=trigger))
        await api.advance(days=1)
    assert len(await api.items("/runs")) == 3


async def test_a_daily_start_that_was_missed_fires_once_late(api):
    await api.post("/clock", {"to": "2090-03-01T07:55:00-06:00"})
    document = workflow(delay(1, "minutes"), trigger={"type": "scheduled", "cron": "0 8 * * *"})
    await api.publish(document)
    # Time passes with nobody working, and publishing again does not lose the start.
    await api.sql("UPDATE projects SET clock_offset = clock_offset + interval '2 days 15 min'")
    await api.publish(document)
    await api.advance(days=1)
    starts = [run["created_at"][:16] for run in reversed(await api.items("/runs"))]
    assert starts == ["2090-03-03T14:10", "2090-03-04T14:00"]


async def test_a_schedule_follows_the_projects_zone(api):
    await api.post("/clock", {"to": "2090-03-01T00:00:00Z"})
    await api.publish(
        workflow(delay(1, "minutes"), trigger={"type": "scheduled", "cron": "0 8 * * *"})
    )
    await api.put("/project", {"timezone": "Asia/Tokyo"})
    await api.advance(days=1)
    assert [run["created_at"][:16] for run in await api.items("/runs")] == ["2090-03-01T23:00"]
