"""Messages as they were rendered, for those who look back at them."""

from contextlib import suppress

from rumbo.db.runtime import Tx
from rumbo.delivery.deliveries import DELIVERY_COLUMNS, Delivery, load_contents
from rumbo.engine.model import Json
from rumbo.engine.templates import RenderError

_TELLING_PARTS = ("subject", "title", "text", "body")


async def load_messages(tx: Tx, ids: list[int]) -> dict[int, Json]:
    """Leaves out those that cannot be rendered."""
    rows = await tx.fetch(
        f"SELECT {DELIVERY_COLUMNS} FROM deliveries d"
        " WHERE d.project_id = current_project() AND d.id = ANY($1)",
        ids,
    )
    deliveries = [Delivery(*row) for row in rows]
    contents = await load_contents(tx, deliveries)
    messages = {}
    for delivery in deliveries:
        with suppress(RenderError):
            messages[delivery.id] = delivery.message(contents).parts
    return messages


async def load_previews(tx: Tx, ids: list[int]) -> dict[int, str]:
    """A line for each, such as its subject."""
    messages = await load_messages(tx, ids)
    return {id: line[:140] for id, parts in messages.items() if (line := _preview(parts))}


def _preview(parts: Json) -> str | None:
    if "event" in parts:
        body = parts.get("json") or {}
        about = " ".join(filter(None, (parts.get("object"), body.get("recordId"))))
        title = parts.get("task_id") and body["data"]["title"]
        return " · ".join(filter(None, (parts["event"], title or about)))
    return next((str(parts[name]) for name in _TELLING_PARTS if parts.get(name)), None)
