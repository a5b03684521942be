from pydantic import Field

from rumbo.engine.action import Action, Preset
from rumbo.engine.run import ActionFailed, Outcome, Turn
from rumbo.engine.subscriber import SubscriberChanged, merge
from rumbo.engine.templates import Fields


class UpdateSubscriber(Action):
    """Set attributes of the subscriber."""

    action_type = "subscriber.update"
    label = "Update subscriber"
    ui_category = "crm"
    namespace = "subscriber"
    input_requirements = ["subscriber"]
    presets = [
        Preset(id="update", label="Update subscriber", icon="user-pen", config={"attributes": {}})
    ]

    attributes: Fields = Field(min_length=1)
    """Text is Liquid, and null deletes the attribute."""

    def run(self, turn: Turn) -> Outcome:
        before = turn.subscriber
        changes = turn.render(self.attributes)
        try:
            turn.write({"attributes": merge(before["attributes"], changes)})
        except ValueError as error:
            raise ActionFailed(f"The attributes are too large. {error}") from None
        turn.effects.append(SubscriberChanged(before, turn.subscriber))
        return None
