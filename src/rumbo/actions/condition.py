from rumbo.engine.action import Action, Preset
from rumbo.engine.filters import Filter
from rumbo.engine.model import StepId
from rumbo.engine.run import Goto, Outcome, Turn


class Condition(Action):
    """Go one way if all the conditions hold now, and another way if not."""

    action_type = "flow.condition"
    label = "Condition"
    ui_category = "flow"
    is_terminal = True
    presets = [Preset(id="condition", label="Condition", icon="split", config={"conditions": []})]

    conditions: Filter
    on_true_step: StepId
    on_false_step: StepId

    def run(self, turn: Turn) -> Outcome:
        turn.note = []
        holds = self.conditions.holds(turn.context, turn.world.now, turn.note)
        return Goto(self.on_true_step if holds else self.on_false_step)
