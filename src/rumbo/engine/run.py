"""A run's state, what can happen to it, and what an action sees of it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal
from zoneinfo import ZoneInfo

from rumbo.engine.model import Json
from rumbo.engine.project import World
from rumbo.engine.segments import segments_of
from rumbo.engine.templates import Template

Status = Literal[
    "running", "waiting", "waiting_for_reply", "paused_error", "completed", "cancelled"
]
WAITING = ("waiting", "waiting_for_reply")
ENDED = ("completed", "cancelled")


@dataclass(slots=True)
class Run:
    id: int
    execution_id: int
    subscriber_id: int | None
    status: Status = "running"
    node: int = 0
    """The position of the current action in its program."""
    sequence: int = 0
    """How many actions it has begun. A signal names this, so a late one does nothing."""
    wake_at: datetime | None = None
    context: Json = field(default_factory=dict)
    visits: dict[str, int] = field(default_factory=dict)
    memo: Json | None = None
    """What the current action needs to remember while it waits."""
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Signal:
    """News for a run. The engine handles `cancel`, `retry` and `skip`; its action, the rest."""

    kind: str
    sequence: int | None = None
    data: Json = field(default_factory=dict)


TIMER = Signal("timer")
# The part of a run's context that holds signals for an action that it has yet to reach.
KEPT = "kept"
# The part that lists the nodes whose messages it had already sent when it changed versions.
ALREADY_SENT = "already_sent"


@dataclass(frozen=True, slots=True)
class Goto:
    step: str
    recheck_trigger: bool = False


@dataclass(frozen=True, slots=True)
class End:
    status: Literal["completed", "cancelled"]
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Wait:
    until: datetime | None = None
    status: Literal["waiting", "waiting_for_reply"] = "waiting"
    memo: Json | None = None


class Ignore:
    """The signal is not the one awaited: go on waiting."""


# None goes on to the next action.
Outcome = Goto | End | Wait | None


class ActionFailed(Exception):
    """The action could not do its job. The text is shown to the people who run the workflow."""

    def __init__(self, cause: str, always_pause: bool = False) -> None:
        super().__init__(cause)
        self.always_pause = always_pause


@dataclass(slots=True)
class Turn:
    """One stretch of a run, from waking to resting. Actions act on it; the caller stores it."""

    world: World
    workflow_id: int
    run: Run
    context: Json
    namespace: str = ""
    """The part of the context that the current action may write."""
    note: Any = None
    """What the trail should say about the current action."""
    effects: list[object] = field(default_factory=list)
    entered: list[int] = field(default_factory=list)
    trail: list[tuple[int, str, Any]] = field(default_factory=list)
    unheard: list[Signal] = field(default_factory=list)
    """Signals that came too late, or that the action did not want."""
    interrupted: bool = False
    """Whether an exit or a restart ended it in the middle of a wait."""

    @property
    def subscriber(self) -> Json:
        subscriber: Json | None = self.context.get("subscriber")
        if subscriber is None:
            raise ActionFailed("This action needs a subscriber, and the run is about nobody.")
        return subscriber

    @property
    def zone(self) -> ZoneInfo:
        own = self.context.get("subscriber", {}).get("timezone")
        return ZoneInfo(own or self.world.project.timezone or "UTC")

    def render(self, value: Any) -> Any:
        """A template's text, or a copy of a list or mapping with its templates rendered."""
        if isinstance(value, Template):
            return value.render(self.context, self.world.now, self.zone)
        if isinstance(value, dict):
            return {key: self.render(item) for key, item in value.items()}
        return [self.render(item) for item in value] if isinstance(value, list) else value

    def write(self, values: Json) -> None:
        """Add to the action's own namespace."""
        self._store(self.namespace, {**self.context.get(self.namespace, {}), **values})

    def replace(self, namespace: str, values: Json) -> None:
        """Overwrite the action's own namespace, or `reply`, which any waiting action may."""
        if namespace not in (self.namespace, "reply"):
            raise ActionFailed(f"This action may not write to '{namespace}'.")
        self._store(namespace, values)

    def kept(self, kind: str) -> list[Json]:
        """The data of the signals of this kind that no action has used yet, oldest first."""
        kept: list[Json] = self.run.context.get(KEPT, {}).get(kind, [])
        return kept

    def keep(self, kind: str, signals: list[Json]) -> None:
        self._store(KEPT, {**self.run.context.get(KEPT, {}), kind: signals})

    def _store(self, namespace: str, values: Json) -> None:
        if namespace in ("", "trigger", "workflow"):
            raise ActionFailed("This action may not write to the context.")
        if namespace == "subscriber" and "segments" in values:
            rules = self.world.catalog.get("segment", {})
            values = values | {"segments": segments_of(values, rules, self.world.now)}
        self.context[namespace] = values
        # The subscriber is read fresh at every turn, so the run keeps no copy.
        if namespace != "subscriber":
            self.run.context = {**self.run.context, namespace: values}
