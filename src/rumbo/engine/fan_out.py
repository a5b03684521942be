"""What `flow.for_each` asks for: a run of another workflow for each item's own subscriber."""

from dataclasses import dataclass

from rumbo.engine.model import Json, Reference

NOT_LIVE = "The workflow '{}' is not published, or is switched off."


class WorkflowKey(Reference):
    kind = "workflow"
    widget = "workflow"


@dataclass(frozen=True, slots=True)
class Item:
    key: str
    match: dict[str, str]
    """What the item says of its subscriber: some of `external_id`, `email` and `phone`."""
    value: Json


@dataclass(frozen=True, slots=True)
class StartEach:
    workflow: str
    items: list[Item]
    awaited: int
