"""The difference between what a scenario expects and what happened, for people to read."""

from collections.abc import Iterator
from datetime import datetime
from difflib import unified_diff
from typing import Any
from zoneinfo import ZoneInfo

import orjson

from rumbo.engine.model import Json, find
from rumbo.engine.simulation import Message, Simulation
from rumbo.engine.yaml import write_yaml
from rumbo.scenarios.model import Expectation, ExpectedMessage

_EXCERPT = 400
_HEADLINE = ("channel", "at", "subject", "title", "body", "reason")


def difference(
    expectation: Expectation, simulation: Simulation, messages: list[Message], zone: ZoneInfo
) -> str | None:
    wanted = expectation.model_dump(exclude_none=True, exclude={"messages"})
    state = _state(simulation)
    got = {name: state[name] for name in wanted}
    if expectation.tags is not None:
        wanted["tags"] = sorted(expectation.tags)
    if expectation.attributes is not None:
        got["attributes"] = {name: state["attributes"].get(name) for name in expectation.attributes}
    if expectation.messages is not None:
        wanted["messages"] = [_expected(message, zone) for message in expectation.messages]
        got["messages"] = list(_as_expected(wanted["messages"], messages, zone))
    if wanted == got:
        return None
    sides = (write_yaml(side).splitlines() for side in (wanted, got))
    lines = list(unified_diff(next(sides), next(sides), n=1_000, lineterm=""))[3:]
    return "\n".join(["- was expected, + happened.", *lines, whereabouts(simulation)])


def whereabouts(simulation: Simulation) -> str:
    if not simulation.journeys:
        refusal = simulation.refusal
        return f"No run has started{f' (refused: {refusal})' if refusal else ''}."
    state = _state(simulation)
    failures = "".join(f" {cause}" for _, cause in simulation.failures[-3:])
    trouble = f" Failures:{failures}" if failures else ""
    return f"The run is {state['status']} at the step '{state['step']}'.{trouble}"


def _state(simulation: Simulation) -> Json:
    run = simulation.journeys[-1].run if simulation.journeys else None
    subscriber = simulation.subscriber or {}
    return {
        "status": run and run.status,
        "step": run and simulation.program.nodes[run.node].step,
        "runs": len(simulation.journeys),
        "converted": any(journey.converted for journey in simulation.journeys),
        "tags": subscriber["tags"],
        "attributes": subscriber["attributes"],
    }


def _minute(at: datetime, zone: ZoneInfo) -> str:
    return f"{at.astimezone(zone) if at.tzinfo else at:%Y-%m-%d %H:%M}"


def _expected(message: ExpectedMessage, zone: ZoneInfo) -> Json:
    fields = message.model_dump(exclude_none=True)
    return fields | ({"at": _minute(message.at, zone)} if message.at else {})


def _as_expected(wanted: list[Json], messages: list[Message], zone: ZoneInfo) -> Iterator[Json]:
    """Each message by the fields that were asked of it, or in outline if it was not expected."""
    for position, message in enumerate(messages):
        fields = _fields(message, zone)
        expected = wanted[position] if position < len(wanted) else None
        if expected is None or expected["status"] != message.status:
            outline = {name: fields[name] for name in _HEADLINE if fields.get(name)}
            yield outline | {"status": message.status}
            continue
        got = {name: fields.get(name) for name in expected}
        for name in got.keys() & {"contains", "reason"}:
            whole = got[name] or ""
            got[name] = expected[name] if expected[name] in whole else whole[:_EXCERPT]
        yield got


def _fields(message: Message, zone: ZoneInfo) -> dict[str, Any]:
    parts = message.parts() if message.status == "sent" else {}
    texts = [text for _, text in find(parts, str)]
    if "json" in parts:
        texts.append(orjson.dumps(parts["json"]).decode())
    return {
        **{name: parts.get(name) for name in ("subject", "title", "body")},
        "channel": message.send.channel,
        "to": message.send.address,
        "at": _minute(message.at, zone),
        "buttons": [button["title"] for button in parts.get("buttons") or ()],
        "contains": "\n".join(texts),
        "status": message.status,
        "reason": message.reason,
    }
