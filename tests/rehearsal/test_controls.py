"""Event waits, digests, exits, quiet hours and frequency caps, on the real outbox."""

import asyncio
from datetime import UTC, datetime, timedelta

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

DIGEST = act("flow.digest", duration=5, unit="minutes")
LISTING = email("{{ digest.count }}:{% for e in digest.events %} {{ e.data.n }}{% endfor %}")
CAP = {"channel": "email", "limit": 2, "duration": 1, "unit": "days"}


def paying(*before, **config):
    wait = act(
        "flow.wait_for_event",
        **{"event": "paid", "timeout_duration": 1, "timeout_unit": "days", **config},
        on_timeout_step="late",
    )
    return workflow(
        step("wait", *before, wait, email("Paid {{ event.data.order }}")),
        step("late", email("Late")),
        trigger=on_event("ordered"),
    )


async def subjects(api, **query):
    return [message["subject"] for message in await api.messages(status="sent", **query)]


async def set_clock(api, utc_hour):
    at = (datetime.now(UTC) + timedelta(days=1)).replace(hour=utc_hour, minute=0)
    await api.post("/clock", {"to": at.isoformat()})


async def test_only_the_matching_event_ends_the_wait(api):
    same = {"field": "event.data.order", "operator": "eq", "value_from": "trigger.data.order"}
    await api.add_people(2)
    await api.publish(paying(conditions=[same]))
    for person in ("p0", "p1"):
        await api.event("ordered", person, order=7)
    await api.settle()
    await api.event("paid", "p0", order=7)
    await api.event("paid", "p1", order=8)
    await api.settle()
    assert await subjects(api) == ["Paid 7"]
    await api.advance(days=2)
    assert await subjects(api, subscriber="p1") == ["Late"]


async def test_an_event_before_the_wait_counts_from_the_start_of_the_run(api):
    await api.add_people(1)
    await api.publish(paying(delay(1, "hours")), "since-start")
    await api.publish(paying(delay(1, "hours"), since="now"), "since-now")
    await api.event("paid", "p0", order="before the run")
    await api.event("ordered", "p0")
    await api.event("paid", "p0", order=7)
    await api.advance(days=2)
    assert await subjects(api) == ["Paid 7", "Late"]


async def test_an_event_counts_once_and_never_for_the_run_that_it_started(api):
    wait = act("flow.wait_for_event", event="viewed")
    await api.add_people(1)
    seen = email("{{ event.data.n }}")
    await api.publish(workflow(wait, seen, goto("main"), trigger=on_event("viewed")))
    events = [{"name": "viewed", "subscriber": "p0", "data": {"n": n}} for n in range(3)]
    await api.post("/events/batch", {"events": events})
    await api.settle()
    assert await subjects(api) == ["1", "2"]


async def test_three_parallel_events_make_one_digest(api):
    await api.add_people(2)
    await api.publish(workflow(DIGEST, LISTING, trigger=on_event("liked")))
    await asyncio.gather(*(api.event("liked", "p0", n=n) for n in range(3)))
    await api.event("liked", "p1", n=9)
    await api.advance(minutes=6)
    await api.event("liked", "p0", n=4)
    await api.advance(minutes=6)

    first, second = await subjects(api, subscriber="p0")
    assert (sorted(first.split()), second) == (["0", "1", "2", "3:"], "1: 4")
    assert await subjects(api, subscriber="p1") == ["1: 9"]
    assert (len(await api.items("/runs")), await api.items("/refused-entries")) == (3, [])


async def test_entries_that_joined_a_run_which_passes_the_digest_by_get_their_own(api):
    await api.add_people(1)
    await api.publish(
        workflow(
            step("sort", branch([where("trigger.data.n", "eq", 0)], "now", "later")),
            step("now", email("Urgent")),
            step("later", DIGEST, LISTING),
            trigger=on_event("liked"),
        )
    )
    events = [{"name": "liked", "subscriber": "p0", "data": {"n": n}} for n in range(3)]
    await api.post("/events/batch", {"events": events})
    await api.advance(minutes=6)
    assert await subjects(api) == ["Urgent", "2: 1 2"]


async def test_runs_exit_as_soon_as_an_event_or_a_change_says_so(api):
    await api.add_people(5)
    await api.put("/subscribers/p4", {"tags": ["gone"]})
    exit = {"conditions": [where("subscriber.tags", "contains", "gone")], "events": ["left"]}
    goal = {"event": "paid", "exit": True}
    await api.publish(workflow(delay(7), email(), exit=exit, goal=goal))
    await api.start()
    await api.settle()
    await api.post("/subscribers/p0/tags", {"add": ["gone"]})
    await api.event("left", "p1")
    await api.event("paid", "p2")
    await api.post("/subscribers/p3/tags", {"add": ["other"]})
    await api.settle()
    statuses = [run["status"] for run in reversed(await api.items("/runs"))]
    assert statuses == ["cancelled", "cancelled", "completed", "waiting", "cancelled"]
    await api.advance(days=8)
    assert [delivery["address"] for delivery in await api.items("/deliveries")] == [
        "p3@example.com"
    ]


async def test_quiet_hours_hold_marketing_in_the_persons_zone(api):
    await set_clock(api, utc_hour=4)  # 22:00 in Guatemala, 13:00 in Tokyo.
    await api.put("/project", {"settings": {"quiet_hours": {"start": "21:00", "end": "08:00"}}})
    await api.add_people(3)
    await api.put("/subscribers/p1", {"timezone": "Asia/Tokyo"})
    receipt = email("Receipt", transactional=True)
    await api.publish(workflow(receipt, email("Offer"), exit={"events": ["paid"]}))
    await api.start()
    await api.settle()
    await api.event("paid", "p2")

    await api.advance(hours=9, minutes=50)
    assert await subjects(api, subscriber="p0") == ["Receipt"]
    assert await subjects(api, subscriber="p1") == ["Receipt", "Offer"]
    [held] = await api.items("/deliveries", status="pending")
    assert "quiet hours" in held["reason"]
    assert held["next_attempt_at"].endswith("T14:00:00Z")
    await api.advance(minutes=15)
    assert await subjects(api, subscriber="p0") == ["Receipt", "Offer"]
    assert await subjects(api, subscriber="p2") == ["Receipt"]


async def test_a_capped_message_is_skipped_with_its_reason_and_the_run_goes_on(api):
    await api.put("/project", {"settings": {"frequency_caps": [CAP]}})
    await api.add_people(1)
    exempt = email("Receipt", transactional=True), email("Staff", to="staff@example.com")
    today = (*exempt, email("1"), email("2"), email("3"), *exempt)
    await api.publish(workflow(*today, delay(25, "hours"), email("4"), tag("done")))
    await api.start()
    await api.advance(days=2)

    assert await subjects(api) == ["Receipt", "Staff", "1", "2", "Receipt", "Staff", "4"]
    [skipped] = await api.items("/deliveries", status="skipped")
    assert skipped["reason"] == "The frequency cap of 2 per 1 day on email was reached."
    assert (await api.get("/subscribers/p0"))["tags"] == ["done"]


async def test_a_cap_holds_while_several_connectors_send_at_once(api, mail):
    await api.put("/project", {"settings": {"frequency_caps": [CAP]}})
    await api.add_people(40)
    for key in "abcde":
        config = {"host": "127.0.0.1", "port": mail.port, "security": "none"}
        config["from_address"] = "news@example.com"
        await api.put(f"/connectors/{key}", {"type": "smtp", "config": config})
        await api.publish(workflow(email(key, connector=key)), key)
        await api.start(key=key)
    await asyncio.gather(api.settle(), api.settle())

    sent = [delivery["address"] for delivery in await api.items("/deliveries", status="sent")]
    assert sorted(sent) == sorted([f"p{n}@example.com" for n in range(40)] * 2)
    assert len(await api.items("/deliveries", status="skipped")) == 120
