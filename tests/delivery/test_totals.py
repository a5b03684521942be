from datetime import datetime, timedelta

from rumbo.delivery import retrying
from rumbo.delivery.statuses import apply_updates
from rumbo.delivery.totals import compact_totals
from rumbo.providers.callbacks import StatusUpdate
from tests.support.documents import act, delay, email, workflow


async def totals(api):
    return (await api.get("/totals/deliveries"))["channels"]


async def fail_webhooks(api, receiver, key="hook"):
    receiver.answer(500)
    await api.put(f"/connectors/{key}", receiver.connector(max_attempts=1))
    await api.publish(workflow(act("webhook.send", connector=key)), key)
    await api.start(key=key)
    await api.settle()


async def test_messages_count_on_the_day_of_the_projects_zone(api):
    await api.add_people(3)
    await api.publish(workflow(email(), delay(1, "hours"), email()))
    now = datetime.fromisoformat((await api.get("/clock"))["now"])
    day = now.date() + timedelta(days=2)
    await api.post("/clock", {"to": f"{day}T23:30:00-06:00"})
    await api.start()
    await api.advance(hours=2)

    expected = {
        str(day - timedelta(days=1)): {"sent": 0, "failed": 0},
        str(day): {"sent": 3, "failed": 0},
        str(day + timedelta(days=1)): {"sent": 3, "failed": 0},
    }
    assert (await api.get("/totals/deliveries", days=3))["days"] == expected
    await compact_totals(api.runtime)
    assert (await api.get("/totals/deliveries", days=3))["days"] == expected


async def test_a_late_bounce_moves_a_message_from_sent_to_failed(api, runtime):
    await api.add_people(3)
    await api.publish(workflow(email()))
    await api.start()
    await api.settle()
    await compact_totals(runtime)
    first, second, _ = await api.sql("SELECT id, connector_id FROM deliveries")
    async with runtime.transaction(api.project.id) as tx:
        updates = [
            StatusUpdate(status="bounced", delivery_id=first["id"]),
            StatusUpdate(status="delivered", delivery_id=second["id"]),
        ]
        await apply_updates(tx, first["connector_id"], updates)
    await compact_totals(runtime)
    assert await totals(api) == {"email": {"sent": 2, "failed": 1}}


async def test_all_failures_are_retried_once_each(api, receiver, monkeypatch):
    monkeypatch.setattr(retrying, "_BATCH", 2)
    await api.add_people(5)
    await fail_webhooks(api, receiver)
    assert await totals(api) == {"webhook": {"sent": 0, "failed": 5}}

    assert await api.post("/deliveries/retry", {}) == {"count": 5}
    await api.settle()
    assert len(receiver.requests) == 10
    assert await totals(api) == {"webhook": {"sent": 0, "failed": 5}}

    receiver.answer(200)
    await api.post("/deliveries/retry", {})
    await api.settle()
    assert await totals(api) == {"webhook": {"sent": 5, "failed": 0}}


async def test_retrying_can_be_narrowed_and_only_counted(api, receiver):
    await api.add_people(2)
    await fail_webhooks(api, receiver, "old")
    since = (await api.advance(days=1))["now"]
    await fail_webhooks(api, receiver, "new")

    async def count(**which):
        return (await api.post("/deliveries/retry", {"dry_run": True, **which}))["count"]

    assert [await count(), await count(since=since), await count(connector="old")] == [4, 2, 2]
    assert [await count(channel="email"), await count(subscriber="p1")] == [0, 2]
    assert await count(subscriber="nobody") == await count(connector="none") == 0

    receiver.answer(200)
    await api.post("/deliveries/retry", {"since": since})
    await api.settle()
    assert [one["connector"] for one in await api.items("/deliveries", status="sent")] == [
        "new"
    ] * 2
    assert [one["status"] for one in await api.items("/deliveries", connector="old")] == [
        "dead"
    ] * 2


async def test_runs_in_progress_are_counted_per_workflow(api):
    await api.add_people(4)
    await api.publish(workflow(delay()), "waits")
    await api.publish(
        workflow(email("{{ subscriber.attributes.plan }}", on_error="pause")), "stops"
    )
    await api.publish(workflow(email()), "ends")
    for key in ("waits", "stops", "ends"):
        await api.start(key=key)
    await api.settle()
    found = {
        one["workflow"]: (one["in_progress"], one["stuck"])
        for one in await api.items("/totals/runs")
    }
    assert found == {"waits": (4, 0), "stops": (4, 4)}
