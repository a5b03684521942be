from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from rumbo.actions.tag import Tag
from rumbo.engine.calendar import next_cron_time
from tests.support.documents import act, delay, on_event, step, tag, where, workflow
from tests.support.engine import Walk


def test_going_back_to_the_start_can_check_the_trigger_again():
    back = act("flow.goto_step", target_step_id="remind", skip_trigger=False)
    unpaid = on_event("billed", conditions=[where("subscriber.tags", "not_contains", "paid")])
    walk = Walk(workflow(step("remind", delay(), back), trigger=unpaid))
    walk.go()
    assert walk.go({"kind": "timer"}).run.status == "waiting"
    walk.subscriber = walk.subscriber | {"tags": ["paid"]}
    assert walk.go({"kind": "timer"}).run.status == "completed"


def test_a_cancellation_comes_before_anything_else():
    turn = Walk(workflow(tag("a"))).go({"kind": "cancel"})
    assert (turn.run.status, turn.effects) == ("cancelled", [])


def test_on_error_continue_notes_the_failure_and_goes_on():
    failing = act(
        "subscriber.update", on_error="continue", attributes={"a": "{{ trigger.data.a }}"}
    )
    turn = Walk(workflow(failing, tag("a"))).go()
    assert [outcome for _, outcome, _ in turn.trail] == ["failed", "done", "completed"]


@pytest.mark.parametrize(
    ("misdeed", "cause"),
    [
        (lambda turn: turn.replace("trigger", {}), "may not write"),
        (lambda turn: turn.replace("crm", {}), "may not write"),
        (lambda turn: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_an_action_that_misbehaves_stops_only_its_run(monkeypatch, misdeed, cause):
    monkeypatch.setattr(Tag, "run", lambda self, turn: misdeed(turn))
    run = Walk(workflow(tag("a"))).go().run
    assert (run.status, cause in run.error) == ("paused_error", True)


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        ("2027-03-14T00:00:00Z", "2027-03-14T06:30:00Z"),
        ("2027-11-07T00:00:00Z", "2027-11-07T05:30:00Z"),
        ("2027-11-07T05:30:00Z", "2027-11-08T06:30:00Z"),
        ("2027-11-07T06:10:00Z", "2027-11-08T06:30:00Z"),
    ],
)
def test_a_daily_schedule_fires_once_on_the_days_the_clocks_change(now, expected):
    zone = ZoneInfo("America/New_York")
    found = next_cron_time("30 1 * * *", datetime.fromisoformat(now), zone)
    assert found == datetime.fromisoformat(expected)
