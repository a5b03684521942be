from collections.abc import Iterable

from rumbo.engine.segments import SegmentKey
from rumbo.engine.trigger import Trigger


class SegmentEntered(Trigger):
    """Starts for a subscriber who comes to match a segment, as their data changes or time passes.

    Creating or editing the segment starts nothing.
    """

    trigger_type = "segment.entered"
    label = "Segment entered"

    segment: SegmentKey

    def provides(self) -> Iterable[str]:
        return ("subscriber", "trigger.segment")

    def listens_to(self) -> str:
        return str(self.segment)
