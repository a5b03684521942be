"""A delivery on its way out, and the message that it stands for."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import datetime
from uuid import UUID
from zoneinfo import ZoneInfo

from cachetools import LRUCache

from rumbo.db.runtime import Tx
from rumbo.engine.model import Json
from rumbo.engine.templates import Content, load_content
from rumbo.providers.base import Message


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

    def message(self, contents: dict[UUID, Content]) -> Message:
        """The same each time, so the history can show what left. Raises `RenderError`."""
        parts = self.payload or {}
        if self.content:
            values, zone = self.content_values or {}, ZoneInfo(self.zone)
            parts = parts | contents[self.content].render(values, self.created_at, zone)
        return Message(self.id, self.address, parts, self.created_at)


DELIVERY_COLUMNS = ", ".join(f"d.{field.name}" for field in fields(Delivery))

_compiled: LRUCache[tuple[UUID, UUID], Content] = LRUCache(maxsize=200)


async def load_contents(tx: Tx, deliveries: Iterable[Delivery]) -> dict[UUID, Content]:
    contents = {}
    for digest in {delivery.content for delivery in deliveries if delivery.content}:
        key = (tx.project.id, digest)
        if key not in _compiled:
            query = "SELECT source FROM contents WHERE project_id = $1 AND digest = $2"
            _compiled[key] = load_content(await tx.fetchval(query, *key))
        contents[digest] = _compiled[key]
    return contents
