from collections.abc import Iterable

from rumbo.engine.action import Action, Issue, Preset, check_wait_length
from rumbo.engine.calendar import Period, rfc3339
from rumbo.engine.model import Json
from rumbo.engine.project import World
from rumbo.engine.run import Ignore, Outcome, Signal, Turn, Wait

MAX_EVENTS = 1_000


class Digest(Action, Period):
    """Gather the person's later entries for a while, so that one message can list them all."""

    action_type = "flow.digest"
    label = "Digest"
    ui_category = "time"
    namespace = "digest"
    collects_entries = True
    output_schema = {"digest.events": "array", "digest.count": "number"}
    presets = [
        Preset(
            id="digest", label="Digest", icon="layers", config={"duration": 5, "unit": "minutes"}
        )
    ]

    def run(self, turn: Turn) -> Outcome:
        return Wait(turn.world.now + self.length, memo={"opened_at": rfc3339(turn.world.now)})

    def resume(self, turn: Turn, signal: Signal) -> Outcome | Ignore:
        # The run's own entry belongs to its first digest only.
        opened_at = (turn.run.memo or {}).get("opened_at")
        own = [] if "digest" in turn.context else [{"context": turn.context, "at": opened_at}]
        entries = [*own, *turn.kept("entry")]
        if signal.kind != "timer" and len(entries) < MAX_EVENTS:
            return Ignore()
        turn.replace("digest", {"events": list(map(_event, entries)), "count": len(entries)})
        turn.keep("entry", [])
        turn.note = {"count": len(entries)}
        return None

    def waits(self) -> bool:
        return True

    def check(self, world: World) -> Iterable[Issue]:
        return check_wait_length(self.length, "duration", world)


def _event(entry: Json) -> Json:
    context = entry["context"]
    trigger = context["trigger"]
    return {
        "name": trigger.get("event", trigger["type"]),
        "data": trigger["data"],
        "occurred_at": entry["at"],
        **{name: context[name] for name in ("record", "item") if name in context},
    }
