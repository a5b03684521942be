from rumbo.engine.action import Action, Preset
from rumbo.engine.model import StepId
from rumbo.engine.run import Goto, Outcome, Turn


class GotoStep(Action):
    """Go on at another step, to rejoin a branch or to loop."""

    action_type = "flow.goto_step"
    label = "Go to step"
    ui_category = "flow"
    is_terminal = True
    presets = [Preset(id="goto_step", label="Go to step", icon="corner-down-right", config={})]

    target_step_id: StepId
    skip_trigger: bool = True
    """If off, going to the first step ends the run unless the trigger's conditions still hold."""

    def run(self, turn: Turn) -> Outcome:
        return Goto(self.target_step_id, recheck_trigger=not self.skip_trigger)
