from collections.abc import Iterable

from rumbo.engine.action import Action, Issue, Preset
from rumbo.engine.calendar import rfc3339
from rumbo.engine.given import Given
from rumbo.engine.project import World
from rumbo.engine.replies import REPLY_OUTPUTS, Patience, assumed_reply, origin_of
from rumbo.engine.run import ActionFailed, Ignore, Outcome, Signal, Turn, Wait


class WaitForReply(Action, Patience):
    """Wait for the contact's next message. The first one wins."""

    action_type = "flow.wait_for_reply"
    label = "Wait for reply"
    ui_category = "time"
    input_requirements = ["trigger.sender_identifier|subscriber.phone"]
    assumes = "reply"
    output_schema = REPLY_OUTPUTS
    presets = [
        Preset(
            id="wait_for_reply",
            label="Wait for reply",
            icon="message-circle-more",
            config={"timeout_duration": 24, "timeout_unit": "hours"},
        )
    ]

    def run(self, turn: Turn) -> Outcome:
        if turn.run.subscriber_id is None:
            raise ActionFailed("There is nobody to hear from: this run is not about a person.")
        origin = origin_of(turn.context) or {}
        question = turn.context.get("comms", {}).get("last_question") or {
            "connector": origin.get("entity_channel_account_id"),
            "asked_at": origin.get("received_at") or rfc3339(turn.world.now),
            "buttons": None,
        }
        return Wait(turn.world.now + self.timeout, "waiting_for_reply", question)

    def resume(self, turn: Turn, signal: Signal) -> Outcome | Ignore:
        return self.hear(turn, signal)

    def assume(self, turn: Turn, given: Given) -> Signal | None:
        return assumed_reply(turn, given)

    def waits(self) -> bool:
        return True

    def check(self, world: World) -> Iterable[Issue]:
        return self.check_timeout(world)
