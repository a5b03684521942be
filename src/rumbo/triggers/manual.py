from rumbo.engine.trigger import Trigger


class Manual(Trigger):
    """Starts only when a person or a program starts it."""

    trigger_type = "manual"
    label = "By hand"
    may_provide = dict.fromkeys(("task", "record"), "a run that a resolved task starts")
