import pytest

from tests.support.documents import act, branch, delay, email, goto, step, tag, where, workflow
from tests.support.engine import problems_of

VIP = where("subscriber.tags", "contains", "vip")
NAME = "{{ subscriber.name | default: '' }}"


def condition(*conditions):
    return workflow(step("main", branch(list(conditions), "end", "end")), step("end"))


@pytest.mark.parametrize(
    ("document", "step_id", "field", "words"),
    [
        (workflow(step("main", goto("ned")), step("end")), "main", "target_step_id", "no step"),
        (workflow(step("main"), step("lost")), "lost", None, "unreachable"),
        (workflow(step("a"), step("a")), "a", None, "Two steps"),
        (workflow(act("flow.end"), tag("a")), "main", "action_type", "must be the last"),
        (workflow(act("flow.dely")), "main", "action_type", "Did you mean 'flow.delay'"),
        (workflow(delay(0)), "main", "duration", "greater than 0"),
        (workflow(delay(31)), "main", "duration", "at most 30 days"),
        (workflow(delay(1e30)), "main", None, "100 years"),
        (workflow(act("flow.wait_until", time="9am")), "main", "time", "HH:MM"),
        (workflow(act("flow.wait_until", time=540)), "main", "time", "HH:MM"),
        (workflow(email("{% if %}")), "main", "subject", "Invalid Liquid"),
        (workflow(email(html="\n{{ 'a' | upcas }}")), "main", "html", "Did you mean 'upcase'"),
        (workflow(email("{% include 'x' %}")), "main", "subject", "Invalid Liquid"),
        (workflow(email("{% if true %}" * 5000)), "main", "subject", "Invalid Liquid"),
        (workflow(email("{{ name }}")), "main", "subject", "Did you mean 'subscriber.name'"),
        (workflow(email("{{ subscriber.plan }}")), "main", "subject", "subscriber.attributes.plan"),
        (workflow(email("{{ comms.last_sent_message_id }}")), "main", "subject", "Nothing before"),
        (condition(VIP, VIP), "main", "conditions", "duplicate"),
        (condition(where("reply.text", "eq", "a")), "main", "conditions.0.field", "Nothing before"),
        (condition(where("a..b", "exists")), "main", "conditions.0.field", "not a path"),
        (condition(where("subscriber.name", "gt", "a")), "main", "conditions.0", "a number"),
        (
            condition({"any": [where("subscriber.name", "is", 1)]}),
            "main",
            "conditions.0.any.0.operator",
            "no operator",
        ),
        (workflow(step("a", email(), goto("a"))), "a", "action_type", "loop has no wait"),
        (
            workflow(tag("a"), trigger={"type": "scheduled", "cron": "0 25 * * *"}),
            None,
            "cron",
            "Invalid cron",
        ),
        (workflow(tag("a"), trigger={"type": "event"}), None, "event", "required"),
        (
            workflow(email(NAME), trigger={"type": "scheduled", "cron": "0 8 * * *"}),
            "main",
            "subject",
            "about nobody",
        ),
    ],
)
def test_an_error_names_its_step_and_field(document, step_id, field, words):
    errors = [problem for problem in problems_of(document) if problem.severity == "error"]
    assert [(e.step, e.field) for e in errors if words in e.message] == [(step_id, field)], errors


def test_every_problem_is_reported_at_once_and_none_twice():
    document = workflow(
        step(
            "a",
            email("{{ oops"),
            act("flow.condition", conditions=7, on_true_step="b", on_false_step="c"),
        ),
        step("b", delay(99), email("{{ comms.last_sent_message_id }}")),
        step("c", goto("d")),
    )
    assert sorted(problem.path for problem in problems_of(document)) == [
        "steps.a.actions.0.config.subject",
        "steps.a.actions.1.config.conditions",
        "steps.b.actions.0.config.duration",
        "steps.c.actions.0.config.target_step_id",
    ]


def test_local_times_need_the_projects_zone():
    [problem] = problems_of(workflow(act("flow.wait_until", time="09:00")), timezone=None)
    assert (problem.field, "time zone" in problem.message) == ("time", True)


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (workflow(email("{{ trigger.sender_name }}")), "may not provide trigger.sender_name"),
        (workflow(email("{{ subscriber.name | upcase }}")), "Where subscriber.name is missing"),
        (
            workflow(tag("a"), trigger={"type": "scheduled", "cron": "0 8 * * *"}),
            "needs subscriber",
        ),
    ],
)
def test_warnings(document, words):
    [problem] = problems_of(document)
    assert (problem.severity, words in problem.message) == ("warning", True)


@pytest.mark.parametrize(
    "document",
    [
        workflow(step("a", delay(), email(NAME), goto("a"))),
        workflow(
            email(), email("{{ comms.last_sent_message_id }} {{ 'now' | date: '%F' }} {{ today }}")
        ),
        workflow(email("{% if subscriber.name %}{{ subscriber.name }}{% endif %}")),
        workflow(email("{% for line in trigger.data.lines %}{{ line.sku }}{% endfor %}")),
        workflow(delay(90)),
    ],
)
def test_sound_workflows_have_no_problems(document):
    assert problems_of(document, max_delay_days=90) == []


def test_many_warnings_do_not_hide_an_error():
    warned = [email("{{ subscriber.name }}")] * 150
    problems = problems_of(workflow(*warned, goto("nowhere")))
    assert [one.severity for one in problems] == ["warning"] * 100 + ["error"]
