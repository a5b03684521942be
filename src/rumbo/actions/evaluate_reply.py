from pydantic import Field

from rumbo.actions.switch import Case, choose
from rumbo.engine.action import Action, Preset
from rumbo.engine.model import StepId
from rumbo.engine.run import ActionFailed, Outcome, Turn


class EvaluateReply(Action):
    """Branch on what the contact answered: the first match that holds, or else the default."""

    action_type = "flow.evaluate_reply"
    label = "Evaluate reply"
    ui_category = "flow"
    is_terminal = True
    input_requirements = ["reply.text"]
    presets = [
        Preset(id="evaluate_reply", label="Evaluate reply", icon="git-fork", config={"matches": []})
    ]

    matches: list[Case] = Field(min_length=1, max_length=100)
    default_step_id: StepId

    def run(self, turn: Turn) -> Outcome:
        if "reply" not in turn.context:
            raise ActionFailed("There is no reply to evaluate: nothing before this waited for one.")
        return choose(turn, self.matches, self.default_step_id)
