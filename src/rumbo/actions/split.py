import hashlib
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Self

from pydantic import Field, model_validator

from rumbo.engine.action import Action, Preset
from rumbo.engine.model import Model, StepId
from rumbo.engine.run import Goto, Outcome, Turn

# The part of the catalog in which a scenario names the branch to take, by step.
CHOSEN_BRANCHES = "chosen branches"


def luck(*names: object) -> float:
    """A number from 0 up to 1 that is always the same for the same names."""
    digest = hashlib.blake2b(repr(names).encode(), digest_size=6).digest()
    return int.from_bytes(digest) / 2**48


@dataclass(frozen=True, slots=True)
class BranchTaken:
    step: str
    branch: str


class Branch(Model):
    weight: float = Field(ge=0, le=1_000_000)
    """Its share is its weight over the sum of all."""
    goto_step_id: StepId


class Split(Action):
    """Send a share of people down each branch. The same person always goes the same way."""

    action_type = "flow.split"
    label = "A/B split"
    ui_category = "flow"
    is_terminal = True
    presets = [
        Preset(
            id="split",
            label="A/B split",
            icon="shuffle",
            config={"branches": [{"weight": 50}, {"weight": 50}]},
        )
    ]

    branches: list[Branch] = Field(min_length=2, max_length=20)

    @model_validator(mode="after")
    def _leads_somewhere(self) -> Self:
        if not any(branch.weight for branch in self.branches):
            raise ValueError("At least one branch needs a weight above 0.")
        return self

    @cached_property
    def _limits(self) -> list[float]:
        return list(accumulate(branch.weight for branch in self.branches))

    def chance(self, workflow_id: int, step: str, identity: str) -> str:
        point = luck(workflow_id, step, identity) * self._limits[-1]
        return self.branches[bisect_right(self._limits, point)].goto_step_id

    def run(self, turn: Turn) -> Outcome:
        step = turn.context["workflow"]["current_step_id"]
        identity = turn.context.get("subscriber", {}).get("external_id") or f"run {turn.run.id}"
        chosen = turn.world.catalog.get(CHOSEN_BRANCHES, {}).get(step)
        branch = str(chosen or self.chance(turn.workflow_id, step, identity))
        turn.effects.append(BranchTaken(step, branch))
        return Goto(branch)
