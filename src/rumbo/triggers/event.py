from collections.abc import Iterable
from typing import Annotated

from rumbo.engine.model import Name, widget
from rumbo.engine.trigger import Trigger


class Event(Trigger):
    """Starts for a subscriber each time your app reports this event."""

    trigger_type = "event"
    label = "Event"

    event: Annotated[Name, widget("event")]

    def provides(self) -> Iterable[str]:
        return ("subscriber", "trigger.event")

    def listens_to(self) -> str:
        return self.event
