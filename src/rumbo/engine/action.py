"""What an action is. Each file in `rumbo.actions` defines one, and defining it registers it."""

from collections.abc import Iterable
from datetime import timedelta
from typing import ClassVar, Literal

from pydantic import BaseModel

from rumbo.engine.given import Assumable, Given, Later
from rumbo.engine.model import Json, Model
from rumbo.engine.project import World
from rumbo.engine.run import Ignore, Outcome, Signal, Turn

Category = Literal["communication", "flow", "time", "crm", "data"]
OnError = Literal["pause", "continue"]

ACTIONS: dict[str, type["Action"]] = {}


class Issue(BaseModel):
    """Something that an action or trigger finds wrong with its own config."""

    field: str
    message: str
    severity: Literal["error", "warning"] = "error"


class Preset(BaseModel):
    """A card of the editor's palette: an action with part of its config filled in."""

    id: str
    label: str
    icon: str
    config: Json
    description: str | None = None


class Action(Model):
    """The fields are the config, the class variables the definition, the docstring its help."""

    action_type: ClassVar[str] = ""
    label: ClassVar[str]
    ui_category: ClassVar[Category]
    presets: ClassVar[list[Preset]]
    is_terminal: ClassVar[bool] = False
    on_error: ClassVar[OnError] = "pause"
    input_requirements: ClassVar[list[str]] = []
    """Paths of the context that it needs; `a|b` means either."""
    permission: ClassVar[str] = ""
    """What a member or key must hold to start, by hand, a workflow that has this action."""
    namespace: ClassVar[str] = ""
    """The one part of the context that it may write."""
    output_schema: ClassVar[dict[str, str]] = {}
    """The paths that it writes, and their types."""
    catalogs: ClassVar[tuple[str, ...]] = ()
    """Kinds that it looks up in the catalog, beyond those of its `Reference` fields."""
    reads: ClassVar[tuple[str, ...]] = ()
    """Parts of the subscriber that it needs loaded, though its config does not name them."""
    assumes: ClassVar[Assumable | None] = None
    """What a rehearsal or a scenario can give it, through `assume`."""
    collects_entries: ClassVar[bool] = False
    """Whether later entries of the same person join a run that has this action ahead."""
    supports_response_policy: ClassVar[bool] = False
    response_policy_default: ClassVar[bool] = False
    timeout_ms: ClassVar[int] = 0
    retries: ClassVar[int] = 0

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: object) -> None:
        if cls.action_type:
            ACTIONS[cls.action_type] = cls

    def run(self, turn: Turn) -> Outcome:
        raise NotImplementedError

    def resume(self, turn: Turn, signal: Signal) -> Outcome | Ignore:
        """Called while the action waits, with each signal and when its time is up."""
        return None if signal.kind == "timer" else Ignore()

    def assume(self, turn: Turn, given: Given) -> Signal | Later | None:
        """What a simulation tells it as it waits. By default nothing comes, and sends succeed."""
        return None

    def events(self) -> Iterable[str]:
        """The names of the events that a run must keep for it."""
        return ()

    def chance(self, workflow_id: int, step: str, identity: str) -> object:
        """What it decides by the luck of who someone is. Rehearsals group people by this."""
        return None

    def outputs(self) -> Iterable[str]:
        return self.output_schema

    def reads_own_outputs(self) -> bool:
        """Whether its config may read what it writes, as a condition on an awaited event does."""
        return False

    def requirements(self) -> Iterable[str]:
        return self.input_requirements

    def waits(self) -> bool:
        """Whether it waits for time, a reply, an event or a person. A send's outcome is none."""
        return False

    def check(self, world: World) -> Iterable[Issue]:
        """What is wrong with this config in this project."""
        return ()


def check_wait_length(length: timedelta, field: str, world: World) -> Iterable[Issue]:
    days = world.project.settings.max_delay_days
    if length > timedelta(days=days):
        message = f"A wait lasts at most {days} days. The setting max_delay_days raises that."
        yield Issue(field=field, message=message)
