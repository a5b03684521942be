import pytest

from tests.support.chats import ON_MESSAGE, ask, listen, say
from tests.support.documents import act, delay, goto, step, tag, workflow
from tests.support.engine import problems_of

TEMPLATE = act("comms.send_template", template_name="aviso", language_code="es")


def found(*parts, severity, trigger=ON_MESSAGE):
    problems = problems_of(workflow(*parts, trigger=trigger))
    return [f"{one.path}: {one.message}" for one in problems if one.severity == severity]


@pytest.mark.parametrize(
    ("actions", "expected"),
    [
        ([ask("?", "a"), listen()], "redundant"),
        ([say("?", response_policy={}), tag("x"), listen()], "redundant"),
        ([ask("?", "a", "b", "c", "d")], "at most 3"),
        ([ask("?", "a", "a")], "Two buttons"),
        ([ask("?", "a" * 21)], "allows 20"),
        ([ask("x" * 1025, "a")], "allows 1,024"),
        ([ask("?", "a", footer="x" * 61)], "allows 60"),
        ([say("x" * 4097)], "allows 4,096"),
        ([act("flow.wait_for_reply")], "timeout_duration"),
        ([listen(24 * 31)], "at most 30 days"),
        ([say("{{sender_name}}")], "trigger.sender_name"),
    ],
)
def test_refusals(actions, expected):
    assert expected in found(*actions, severity="error")[0]


@pytest.mark.parametrize(
    "actions",
    [
        [ask("?", "a", response_policy={"await_reply": False}), listen()],
        [ask("?", "a"), say("¿Y el pedido?"), listen()],
        [ask("?", "a", header="Hola {{ trigger.sender_name }}" + "." * 50)],
    ],
)
def test_what_only_looks_wrong_publishes(actions):
    assert found(*actions, severity="error") == []


@pytest.mark.parametrize(
    ("parts", "closed"),
    [
        ([delay(23, "hours"), say("x")], []),
        ([delay(12, "hours"), delay(12, "hours"), say("x")], ["main.actions.2"]),
        ([delay(2), TEMPLATE, say("x"), listen(), say("y")], ["main.actions.2"]),
        (
            [step("a", listen(24, on_timeout_step="b"), say("x")), step("b", say("y"))],
            ["b.actions.0"],
        ),
        ([step("a", say("x"), delay(1, "seconds"), goto("a"))], ["a.actions.0"]),
        ([step("a", ask("x", "si"), goto("a"))], []),
    ],
)
def test_paths_that_outlast_the_window_are_warned_of(parts, closed):
    warnings = [one for one in found(*parts, severity="warning") if "24-hour" in one]
    assert [one.split(".action_type")[0].removeprefix("steps.") for one in warnings] == closed


def test_a_campaign_starts_with_the_window_closed_and_a_schedule_with_nobody():
    assert "24-hour" in found(say("x"), severity="warning", trigger={"type": "manual"})[0]
    schedule = {"type": "scheduled", "cron": "0 9 * * *"}
    assert "trigger.sender_identifier" in found(TEMPLATE, severity="warning", trigger=schedule)[0]
