"""The notices that runs post."""

from urllib.parse import quote

from rumbo.db.runtime import Tx
from rumbo.engine.crm import Notify
from rumbo.engine.run import Signal, Turn
from rumbo.notices.notices import Notice, post_notices
from rumbo.runs.effects import writes
from rumbo.runs.signals import send_signals


def _link(turn: Turn) -> str:
    if chat_id := turn.context["trigger"].get("external_chat_id"):
        return f"/inbox?chat={chat_id}"
    if subscriber := turn.context.get("subscriber"):
        return f"/subscribers/{quote(subscriber['external_id'], safe='')}"
    return f"/runs/{turn.run.id}"


@writes(Notify)
async def _notify(tx: Tx, effects: list[tuple[Turn, Notify]]) -> None:
    notices = [
        Notice(id, n.event_type, n.title, n.message, _link(turn), None, turn.run.subscriber_id)
        for turn, n in effects
        for id in n.member_ids
    ]
    ids = iter(await post_notices(tx, notices))
    signals = []
    for turn, notify in effects:
        own = [next(ids) for _ in notify.member_ids]
        signal = Signal("notified", notify.awaited, {"id": own[-1], "count": len(own)})
        signals.append((turn.run.execution_id, turn.run.id, signal))
    await send_signals(tx, signals)
