"""What a user asks to rehearse, and what is assumed of the world meanwhile."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from pydantic import Field, field_validator

from rumbo.actions.split import luck
from rumbo.audience.events import check_data_size
from rumbo.broadcasts.documents import LoneMessage
from rumbo.engine.audience import Audience
from rumbo.engine.calendar import Period
from rumbo.engine.given import Given
from rumbo.engine.model import Model, example
from rumbo.engine.program import Program
from rumbo.engine.simulation import Expectations
from rumbo.errors import Invalid, did_you_mean


class Assumption(Given):
    """What some of those who wait at a step will get. The rest time out, or read nothing."""

    step: str
    action: int | None = Field(None, ge=0)
    """The action's position, from 0. By default, each in the step that waits for such a thing."""
    percent: float = Field(100, gt=0, le=100)
    after: Period | None = None
    """How long after the wait began. By default, at once."""


class RehearsalPlan(Model):
    model_config = example({"audience": {"tag": "vip"}})

    audience: Audience | None = None
    """With none, there is one run about nobody."""
    data: dict[str, Any] = Field(default_factory=dict)
    """The runs read it as `trigger.data`."""
    version: int | None = Field(None, ge=1, lt=2**31)
    """By default, the draft."""
    assumptions: list[Assumption] = Field(default_factory=list, max_length=100)
    as_new: bool = False
    """Pass over the re-entry rule, to try a change on people who have been through already."""
    days: int = Field(366, ge=1, le=3_660)
    """How far ahead to look."""

    _data_fits = field_validator("data")(check_data_size)


class BroadcastToRehearse(LoneMessage):
    model_config = example(
        {"audience": {"tag": "vip"}, "message": {"subject": "20% off", "text": "Until Sunday."}}
    )

    audience: Audience
    data: dict[str, Any] = Field(default_factory=dict)

    _data_fits = field_validator("data")(check_data_size)


class Odds:
    """Deals a plan's assumptions out to people, the same way each time."""

    def __init__(self, program: Program, assumptions: list[Assumption]) -> None:
        self._assumptions = assumptions
        self._limits: dict[int, list[tuple[float, int]]] = {}
        for number, assumption in enumerate(assumptions):
            for node in _nodes(program, assumption, f"assumptions.{number}"):
                limits = self._limits.setdefault(node, [])
                limits.append((assumption.percent + (limits[-1][0] if limits else 0), number))
                if limits[-1][0] > 100.000_001:
                    message = f"The shares at '{assumption.step}' add up to more than 100."
                    raise Invalid.at(f"assumptions.{number}.percent", message)

    def deal(self, identity: str) -> tuple[tuple[int, int], ...]:
        """Pairs of a node and the number of the assumption that holds there."""
        dealt = []
        for node, limits in self._limits.items():
            point = luck("assumption", node, identity) * 100
            dealt += [(node, number) for limit, number in limits if point < limit][:1]
        return tuple(dealt)

    def expectations(self, dealt: tuple[tuple[int, int], ...]) -> Expectations:
        given = {node: self._assumptions[number] for node, number in dealt}
        return {n: (a.after.length if a.after else timedelta(), a) for n, a in given.items()}


def _nodes(program: Program, assumption: Assumption, path: str) -> Iterator[int]:
    step = assumption.step
    if step not in program.starts:
        hint = did_you_mean(step, program.starts)
        raise Invalid.at(f"{path}.step", f"There is no step '{step}'.{hint}")
    kinds = [kind for kind in Given.model_fields if getattr(assumption, kind) is not None]
    if len(kinds) != 1:
        raise Invalid.at(path, f"Give exactly one of {', '.join(Given.model_fields)}.")
    found = [
        index
        for index, kind in assumable(program).items()
        if (kind, program.nodes[index].step) == (kinds[0], step)
        and assumption.action in (None, program.nodes[index].position)
    ]
    if not found:
        raise Invalid.at(path, f"Nothing there in the step '{step}' waits for any {kinds[0]}.")
    yield from found


def assumable(program: Program) -> dict[int, str]:
    """What can be assumed, by node."""
    return {
        index: kind
        for index, node in enumerate(program.nodes)
        if (kind := node.action.assumes) and (kind == "response" or node.action.waits())
    }
