import pytest

from rumbo.engine.changes import compare
from rumbo.features import load_features
from tests.support.documents import branch, delay, email, goto, on_event, step, tag, where, workflow

load_features()

VIP = [where("subscriber.tags", "contains", "vip")]
FORKED = [step("a", branch(VIP, "b", "c")), step("b", email()), step("c", delay())]


def told(before, after):
    return [
        (change.kind, change.action_type or change.subject, *(one.field for one in change.fields))
        for change in compare(before, after)
    ]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([email(), delay()], [step("x", email(), goto("y")), step("y", delay())], []),
        ([email(), delay()], [email(), tag("a"), delay()], [("added", "subscriber.tag")]),
        ([email(), delay()], [delay()], [("removed", "comms.send_email")]),
        (
            [email("A"), email("B")],
            [email("A"), email("C")],
            [("changed", "comms.send_email", "subject")],
        ),
        (
            [email(), delay()],
            [step("main", email(), branch(VIP, "rest", "rest")), step("rest", delay())],
            [("added", "flow.condition")],
        ),
        (FORKED, [step("a", branch(VIP, "c", "b")), *FORKED[1:]], [("rerouted", "flow.condition")]),
        (
            FORKED,
            [FORKED[0], step("b", email(), goto("c")), FORKED[2]],
            [("rerouted", "comms.send_email")],
        ),
        (
            [email(), delay()],
            [delay(), email()],
            [("rerouted", "trigger"), ("rerouted", "flow.delay"), ("rerouted", "comms.send_email")],
        ),
    ],
)
def test_actions_are_compared_by_what_a_run_meets(before, after, expected):
    assert told(workflow(*before), workflow(*after)) == expected


def test_the_trigger_and_settings_are_compared_by_field():
    before = workflow(delay(), trigger=on_event("a"))
    after = workflow(delay(), trigger=on_event("b", conditions=[]), name="New", format=1)
    assert told(before, after) == [("changed", "settings", "name"), ("changed", "trigger", "event")]


def test_a_draft_that_cannot_be_read_is_compared_as_far_as_it_can_be():
    assert told(workflow(delay()), {"name": "Flow", "trigger": 3}) == []
    endless = workflow(step("a", goto("a")))
    assert told(endless, endless) == []
