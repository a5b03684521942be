"""A delivery on its way out, and the message that it stands for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from datetime import datetime
from uuid import UUID
from zoneinfo import ZoneInfo

from cachetools import LRUCache

from rumbo.db.runtime import Tx
from rumbo.engine.model import Json
from rumbo.engine.templates import Content, load_content
from rumbo.providers.base import Message
from rumbo.web.links import Tokens


class Contents(dict[UUID, Content]):
    """What writing some of a project's messages takes: their templates, and tokens for links."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens


@dataclass(slots=True)
class Delivery:
    id: int
    channel: str
    execution_id: int | None
    run_id: int | None
    awaited: int | None
    subscriber_id: int | None
    address: str | None
    payload: Json | None
    content: UUID | None
    content_values: Json | None
    zone: str
    locale: str | None
    topic: str | None
    transactional: bool
    attempts: int
    last_try: bool
    created_at: datetime
    expires_at: datetime | None
    link_base: str | None
    tracked: bool
    batch: UUID | None

    def message(self, contents: Contents) -> Message:
        """The same each time, so the history can show what left. Raises `RenderError`."""
        parts = self.payload or {}
        if self.content:
            values, zone = self.content_values or {}, ZoneInfo(self.zone)
            parts = parts | contents[self.content].render(values, self.created_at, zone)
        if self.link_base:
            parts = dict(parts)
            for _, finish in _FINISHES:
                finish(self, parts, contents.tokens)
        return Message(self.id, self.address, parts, self.created_at)


Finish = Callable[[Delivery, Json, Tokens], None]
_FINISHES: list[tuple[int, Finish]] = []


def finishing(order: int) -> Callable[[Finish], Finish]:
    """Registers a change to the rendered parts of each marketing email. It must be repeatable."""

    def register(finish: Finish) -> Finish:
        _FINISHES.append((order, finish))
        _FINISHES.sort(key=lambda entry: entry[0])
        return finish

    return register


DELIVERY_COLUMNS = ", ".join(f"d.{field.name}" for field in fields(Delivery))

_compiled: LRUCache[tuple[UUID, UUID], Content] = LRUCache(maxsize=200)


async def load_contents(tx: Tx, deliveries: Iterable[Delivery]) -> Contents:
    contents = Contents(Tokens(tx.runtime.vault, tx.project.id))
    for digest in {delivery.content for delivery in deliveries if delivery.content}:
        key = (tx.project.id, digest)
        if key not in _compiled:
            query = "SELECT source FROM contents WHERE project_id = $1 AND digest = $2"
            _compiled[key] = load_content(await tx.fetchval(query, *key))
        contents[digest] = _compiled[key]
    return contents
