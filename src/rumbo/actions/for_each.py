from collections.abc import Iterable
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from rumbo.engine.action import Action, Issue, Preset
from rumbo.engine.fan_out import NOT_LIVE, Item, StartEach, WorkflowKey
from rumbo.engine.given import Given
from rumbo.engine.model import Json, Model
from rumbo.engine.paths import Path
from rumbo.engine.project import World
from rumbo.engine.run import ActionFailed, Ignore, Outcome, Signal, Turn, Wait

MAX_ITEMS = 1_000


def _within_the_item(text: str) -> str:
    return str(Path(f"item.{text.strip().removeprefix('item.')}"))


ItemPath = Annotated[str, Field(max_length=500), AfterValidator(_within_the_item)]


def _read(path: str | None, item: Json) -> str:
    value = Path(path).read({"item": item}) if path else None
    return str(value).strip() if type(value) in (str, int, float) else ""


class Match(Model):
    external_id: ItemPath | None = None
    email: ItemPath | None = None
    phone: ItemPath | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.external_id or self.email or self.phone):
            raise ValueError("Give the item's path to an external_id, an email or a phone.")
        return self


class ForEach(Action):
    """Start another workflow for each item of a list, about the item's own subscriber."""

    action_type = "flow.for_each"
    label = "For each"
    ui_category = "flow"
    presets = [Preset(id="for_each", label="For each", icon="list-tree", config={"match": {}})]

    items: Path
    """The list, such as zauru.invoices.items."""
    workflow: WorkflowKey
    """Its runs read the item as `item`."""
    match: Match
    """Where an item names its subscriber, such as item.customer_email."""
    key: ItemPath
    """What tells items apart, such as item.id. Each starts the workflow once, ever."""

    def check(self, world: World) -> Iterable[Issue]:
        if world.catalog["workflow"].get(self.workflow) is False:
            yield Issue(
                field="workflow", message=NOT_LIVE.format(self.workflow), severity="warning"
            )

    def _items(self, turn: Turn) -> list[Item]:
        values = self.items.read(turn.context)
        if type(values) is not list:
            raise ActionFailed(f"There is no list at {self.items}.")
        if len(values) > MAX_ITEMS:
            raise ActionFailed(f"The list has {len(values):,} items; the most is {MAX_ITEMS:,}.")
        items = []
        for position, value in enumerate(values, start=1):
            if not (key := _read(self.key, value)):
                raise ActionFailed(f"Item {position} has no {self.key} to tell it from the others.")
            match = {name: text for name, path in self.match if (text := _read(path, value))}
            items.append(Item(key, match, value))
        return items

    def run(self, turn: Turn) -> Outcome:
        turn.effects.append(StartEach(str(self.workflow), self._items(turn), turn.run.sequence))
        return Wait()

    def resume(self, turn: Turn, signal: Signal) -> Outcome | Ignore:
        if signal.kind != "started":
            return Ignore()
        if "error" in signal.data:
            raise ActionFailed(signal.data["error"])
        turn.note = signal.data
        return None

    def assume(self, turn: Turn, given: Given) -> Signal:
        return Signal("started", data={"started": len(self._items(turn))})
