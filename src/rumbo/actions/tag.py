from typing import Self

from pydantic import model_validator

from rumbo.engine.action import Action, Preset
from rumbo.engine.run import ActionFailed, Outcome, Turn
from rumbo.engine.subscriber import SubscriberChanged, TagChange, retag


class Tag(Action, TagChange):
    """Add tags to the subscriber, or remove them."""

    action_type = "subscriber.tag"
    label = "Tag"
    ui_category = "crm"
    namespace = "subscriber"
    input_requirements = ["subscriber"]
    presets = [Preset(id="tag", label="Tag", icon="tag", config={"add": []})]

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not self.add and not self.remove:
            raise ValueError("Give a tag to add or to remove.")
        return self

    def run(self, turn: Turn) -> Outcome:
        before = turn.subscriber
        try:
            turn.write({"tags": retag(before["tags"], self.add, self.remove)})
        except ValueError as error:
            raise ActionFailed(str(error)) from None
        turn.effects.append(SubscriberChanged(before, turn.subscriber))
        return None
