from collections.abc import Iterable

from rumbo.engine.trigger import Trigger


class Manual(Trigger):
    """Starts only when a person, a program or flow.for_each starts it."""

    trigger_type = "manual"
    label = "By hand"

    def provides(self) -> Iterable[str]:
        return ("subscriber", "item")

    may_provide = dict.fromkeys(("task", "record"), "a run that a resolved task starts")
