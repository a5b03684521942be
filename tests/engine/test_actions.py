"""Each action has a file of cases in tests/cases/actions, so a new one without any fails here."""

import json
from dataclasses import asdict, is_dataclass
from pathlib import Path

import pytest

from rumbo.engine.action import ACTIONS
from rumbo.engine.calendar import rfc3339
from rumbo.engine.messages import Send
from tests.support.documents import act, delay, step, workflow
from tests.support.engine import Walk

CASES = Path(__file__).parent.parent / "cases"


def describe(effect, walk):
    if isinstance(effect, Send):
        content = effect.content
        rendered = content.render(effect.values, walk.now, walk.turn.zone) if content else {}
        return {**vars_of(effect), "message": {**(effect.payload or {}), **rendered}}
    return asdict(effect) if is_dataclass(effect) else effect


def vars_of(effect):
    return {name: getattr(effect, name) for name in effect.__slots__}


def includes(actual, expected):
    if isinstance(expected, dict) and isinstance(actual, dict):
        return all(includes(actual.get(key), value) for key, value in expected.items())
    if isinstance(expected, list) and isinstance(actual, list):
        return len(actual) == len(expected) and all(map(includes, actual, expected))
    return actual == expected


@pytest.mark.parametrize("action_type", sorted(ACTIONS))
def test_action(action_type):
    """A case runs the action in a step before the steps a, b and c, where runs come to rest."""
    cases = json.loads((CASES / "actions" / f"{action_type}.json").read_text())
    assert cases
    for case in cases:
        rests = [step(name, delay()) for name in "abc"]
        document = workflow(step("first", act(action_type, **case["config"])), *rests)
        walk = Walk(document, case.get("subscriber"), case.get("context"))
        effects = list(walk.go().effects)
        for signal in case.get("signals", ()):
            effects += walk.go(signal).effects
        run = walk.turn.run
        seen = {
            "status": run.status,
            "step": walk.step,
            "wake_at": run.wake_at and rfc3339(run.wake_at),
            "error": run.error,
            "context": walk.turn.context,
            "effects": [describe(effect, walk) for effect in effects],
        }
        assert includes(seen, case["expect"]), (case["case"], seen)


@pytest.mark.parametrize(
    "case", json.loads((CASES / "wait-until.json").read_text()), ids=lambda case: case["case"]
)
def test_wait_until(case):
    document = workflow(act("flow.wait_until", **case["config"]))
    run = Walk(document, {"timezone": case["zone"]}, now=case["now"]).go().run
    assert ((run.wake_at and f"{run.wake_at:%FT%TZ}") or case["now"]) == case["resumes_at"]
