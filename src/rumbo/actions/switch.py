from pydantic import Field

from rumbo.engine.action import Action, Preset
from rumbo.engine.filters import Filter
from rumbo.engine.model import Model, StepId
from rumbo.engine.run import Goto, Outcome, Turn


class Case(Model):
    conditions: Filter
    goto_step_id: StepId


def choose(turn: Turn, cases: list[Case], default: str) -> Goto:
    """The trail gets the evidence of each case that was tried."""
    turn.note = []
    for case in cases:
        turn.note.append([])
        if case.conditions.holds(turn.context, turn.world.now, turn.note[-1]):
            return Goto(case.goto_step_id)
    return Goto(default)


class Switch(Action):
    """Take the first case whose conditions hold, or the default if none does."""

    action_type = "flow.switch"
    label = "Several conditions"
    ui_category = "flow"
    is_terminal = True
    presets = [
        Preset(id="switch", label="Several conditions", icon="network", config={"cases": []})
    ]

    cases: list[Case] = Field(min_length=1, max_length=100)
    default_step_id: StepId

    def run(self, turn: Turn) -> Outcome:
        return choose(turn, self.cases, self.default_step_id)
