from collections.abc import Iterable

from rumbo.engine.action import Action, Issue, Preset, check_wait_length
from rumbo.engine.calendar import Period
from rumbo.engine.project import World
from rumbo.engine.run import Outcome, Turn, Wait


class Delay(Action, Period):
    """Wait for a length of time. It does not hear messages."""

    action_type = "flow.delay"
    label = "Wait"
    ui_category = "time"
    presets = [
        Preset(id="delay", label="Wait", icon="timer", config={"duration": 1, "unit": "hours"})
    ]

    def run(self, turn: Turn) -> Outcome:
        return Wait(turn.world.now + self.length)

    def waits(self) -> bool:
        return True

    def check(self, world: World) -> Iterable[Issue]:
        return check_wait_length(self.length, "duration", world)
