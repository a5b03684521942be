from typing import Literal

from rumbo.engine.action import Action, Preset
from rumbo.engine.run import End, Outcome, Turn


class EndRun(Action):
    """End the run here."""

    action_type = "flow.end"
    label = "End"
    ui_category = "flow"
    is_terminal = True
    presets = [Preset(id="end", label="End", icon="flag", config={"status": "completed"})]

    status: Literal["completed", "cancelled"] = "completed"

    def run(self, turn: Turn) -> Outcome:
        return End(self.status)
