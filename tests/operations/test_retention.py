import pytest

from rumbo.retention import rules
from rumbo.retention.passes import start_due_passes, start_pass
from rumbo.runs.executions import retire_executions
from tests.support.documents import act, delay, email, on_event, step, tag, where, workflow


def names(text):
    return set(text.split())


# A new table belongs in one of these, or gets a rule in retention/rules.py.
KEPT_AS_USERS_DATA = names("""
    allowed_hosts api_keys broadcasts chat_aliases connectors crm_groups crm_standings devices
    inbound_addresses members objects password_salts plans platform_settings projects records roles
    rotations segment_members segments signing_secrets site_pages subscriber_aliases subscriber_tags
    subscribers subscriptions templates topics workflows
""")
KEPT_AS_DEFINITIONS = names("contents message_versions template_versions workflow_versions")
KEPT_FOR_CONSENT = names("consent_changes erased_opt_outs opt_outs suppressions")
KEPT_SO_THAT_NOTHING_REPEATS = names("past_entries started_items")
SMALL_FOR_EVER = names("""
    alembic_version counters feed_readings heartbeat keyring past_broadcast_results served_address
    usage
""")
EMPTIED_BY_THEIR_FEATURE = names("""
    access_links arrivals attempts callbacks_seen early_updates idempotency_keys leases open_alerts
    pgqueuer pgqueuer_log pgqueuer_schedules pgqueuer_statistics seen_messages segment_reviews
    sessions
""")


@pytest.fixture
async def api(api, monkeypatch):
    # So that every rule has to take several steps.
    monkeypatch.setattr(rules, "STEP_ROWS", 2)
    await api.put("/project", {"settings": {"retention_days": 10}})
    return api


async def purge(api):
    await retire_executions(api.runtime)
    async with api.runtime.transaction(api.project.id) as tx:
        await start_pass(tx)
    await api.settle()
    [[status]] = await api.sql("SELECT status FROM chores ORDER BY id DESC LIMIT 1")
    assert status == "completed"


async def rows(api, table):
    return (await api.sql(f"SELECT count(*) FROM {table}"))[0][0]


async def test_every_table_has_a_rule_or_a_reason_to_have_none(api):
    catalogue = await api.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    ruled = {table for rule in rules.RULES.values() for table in rule.tables}
    assert {name for (name,) in catalogue} - ruled == (
        KEPT_AS_USERS_DATA
        | KEPT_AS_DEFINITIONS
        | KEPT_FOR_CONSENT
        | KEPT_SO_THAT_NOTHING_REPEATS
        | SMALL_FOR_EVER
        | EMPTIED_BY_THEIR_FEATURE
    )


async def test_old_history_goes_and_reports_stay_as_they_were(api):
    await api.add_people(5)
    await api.publish(workflow(email()))
    old = await api.start()
    plan = {"name": "News", "channel": "email", "audience": {"all": True}}
    broadcast = await api.post("/broadcasts", plan | {"message": email()["config"]})
    await api.advance(days=8)
    recent = await api.start({"subscribers": ["p0"]})
    await api.advance(days=3)
    pages = ("/workflows/flow/report", f"/broadcasts/{broadcast['id']}", "/totals/deliveries")
    before = [await api.get(page) for page in pages]
    assert before[0]["totals"]["sent"] == 6
    assert before[1]["deliveries"] == {"sent": 5}

    await purge(api)
    assert {run["execution_id"] for run in await api.items("/runs")} == {recent}
    assert len(await api.items("/deliveries")) == 1
    await api.get(f"/executions/{old}", expect=404)
    assert not await api.sql("SELECT FROM run_counts WHERE execution_id = $1", int(old))
    assert not await api.sql("SELECT FROM lanes WHERE id = $1", int(old))
    assert [await api.get(page) for page in pages] == before


async def test_no_waiting_run_open_task_or_unsent_delivery_is_removed(api, receiver):
    await api.add_people(3)
    await api.put("/members/ana@example.com", {"name": "Ana", "roles": ["admin"]})
    await api.put("/connectors/crm", {"type": "webhook", "config": {"url": receiver.url}})
    await api.publish(workflow(email("First"), delay(20), email("Second")))
    await api.publish(workflow(act("task.create", title="Refund?", assigned_role="admin")), "ask")
    await api.publish(workflow(act("webhook.send", connector="crm")), "tell")
    waiting, _ = await api.start(), await api.start(key="ask")
    await api.settle()
    await api.sql(
        "UPDATE connectors SET status = 'broken', held_until = now() + interval '15 days'"
        " WHERE key = 'crm'"
    )
    await api.start(key="tell")
    await api.settle()
    await api.sql("UPDATE deliveries SET expires_at = NULL, due_at = due_at + interval '15 days'")
    await api.advance(days=12)
    tables = ("runs", "deliveries", "tasks", "executions")
    before = [await rows(api, table) for table in tables]
    assert len(await api.items("/deliveries", status="pending")) == 3

    await purge(api)
    assert [await rows(api, table) for table in tables] == before
    await api.advance(days=9)
    assert (await api.get(f"/executions/{waiting}"))["runs"]["completed"] == 3
    assert len(receiver.requests) == 3
    for task in await api.items("/tasks"):
        await api.post(f"/tasks/{task['id']}/resolve", {"outcome": "approve"})
    await api.advance(days=400)
    await purge(api)
    for table in (*tables, "task_log", "notices", "signals", "past_measures", "run_counts"):
        assert await rows(api, table) == 0, table


@pytest.mark.parametrize(
    ("reentry", "reason"),
    [
        ({"rule": "once"}, "once"),
        ({"rule": "once", "key": "trigger.data.order"}, "once"),
        ({"rule": "always", "cooldown_hours": 24 * 30}, "cooldown"),
    ],
)
async def test_reentry_rules_remember_removed_runs(api, reentry, reason):
    await api.publish(workflow(tag("in"), trigger=on_event("bought"), reentry=reentry))
    await api.event("bought", "ana", order=1)
    await api.advance(days=11)
    await purge(api)
    assert await rows(api, "runs") == 0

    await api.event("bought", "ana", order=1)
    await api.event("bought", "luis", order=1)
    assert [run["subscriber"] for run in await api.items("/runs")] == ["luis"]
    assert await api.sql("SELECT reason FROM refused_entries") == [(reason,)]
    await api.advance(days=20)
    await api.event("bought", "ana", order=1)
    assert await rows(api, "runs") == (2 if reason == "cooldown" else 1)


async def test_the_latest_event_of_each_name_stays_for_filters_and_segments(api):
    for name in ("opened", "opened", "paid", "opened", "opened"):
        await api.event(name, "ana")
    lapsed = [where("subscriber.events.opened", "older_than", {"duration": 5, "unit": "days"})]
    await api.advance(days=11)
    latest = "SELECT name, max(occurred_at) FROM events GROUP BY 1 ORDER BY 1"
    before = await api.sql(latest)

    await purge(api)
    assert await rows(api, "events") == 2
    assert await api.sql(latest) == before
    await api.put("/segments/lapsed", {"name": "Lapsed", "conditions": lapsed})
    await api.settle()
    assert len(await api.items("/segments/lapsed/subscribers")) == 1


async def test_caps_goals_and_consent_look_further_back_than_the_history(api):
    cap = {"channel": "email", "limit": 1, "duration": 20, "unit": "days"}
    await api.put("/project", {"settings": {"frequency_caps": [cap]}})
    await api.add_people(2)
    await api.publish(workflow(step("main", email()), goal={"event": "paid"}))
    await api.start()
    await api.settle()
    await api.put("/subscribers/p1/consent", {"channel": "email", "subscribed": False})
    await api.advance(days=11)
    await purge(api)

    await api.event("paid", "p0")
    assert (await api.get("/workflows/flow/report"))["totals"]["converted"] == 1
    again = await api.start()
    await api.settle()
    reasons = sorted(one["reason"] for one in await api.items("/deliveries", execution=again))
    assert "frequency cap" in reasons[0]
    assert await rows(api, "opt_outs") == await rows(api, "consent_changes") == 1
    await api.advance(days=400)
    await purge(api)
    assert await rows(api, "conversions") == await rows(api, "deliveries") == 0


async def test_a_chat_keeps_its_latest_message_and_what_was_said_about_consent(api):
    for text in ("Hola", "STOP", "Otra", "Y otra", "La última"):
        await api.post("/simulator/messages", {"phone": "+50255550101", "text": text})
        await api.settle()
    await api.advance(days=11)
    await purge(api)
    assert await rows(api, "chat_messages") == 5

    await api.sql("UPDATE chats SET unread = 0")
    await purge(api)
    assert await api.sql("SELECT text FROM chat_messages ORDER BY id") == [
        ("STOP",),
        ("La última",),
    ]


async def test_imports_and_rehearsals_go_with_their_parts(api):
    file = b"external_id,email\n" + b"".join(b"p%d,bad\n" % n for n in range(5))
    await api.http.post("/api/imports", files={"file": ("people.csv", file)})
    await api.add_people(3)
    await api.publish(workflow(email()))
    await api.post("/workflows/flow/rehearsals", {"audience": {"all": True}})
    await api.advance(days=9)
    tables = ("imports", "import_errors", "rehearsals", "rehearsal_examples")
    await purge(api)
    assert all([await rows(api, table) for table in tables])

    await api.advance(days=2)
    await purge(api)
    assert not any([await rows(api, table) for table in tables])
    assert await api.sql("SELECT DISTINCT kind FROM chores") == [("retention",)]


async def test_a_pass_starts_once_a_day(api):
    passes = "chores WHERE kind = 'retention'"
    await start_due_passes(api.runtime)
    assert await rows(api, passes) == 0
    # Far enough back to come before any other test's project.
    await api.sql("UPDATE projects SET created_at = '1900-01-01'")
    for _ in range(2):
        await start_due_passes(api.runtime)
        await api.settle()
    assert await rows(api, passes) == 1
