"""What becomes of a delivery after a try, and telling the run that waits for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from rumbo.db.runtime import Tx, by_key
from rumbo.delivery.deliveries import Delivery
from rumbo.delivery.totals import count_moves
from rumbo.engine.model import Json
from rumbo.engine.run import Signal
from rumbo.hooks import Hook
from rumbo.providers.base import Broken, Outcome, Provider, Rejected, Retry, Sent, Throttled
from rumbo.runs.signals import send_signals

FINAL = ("sent", "dead", "skipped")


@dataclass(slots=True)
class Result:
    """A delivery's new state."""

    delivery: Delivery
    status: str | None
    """None leaves it as it was."""
    reason: str | None = None
    due_at: datetime | None = None
    tried: bool = False
    answer: Outcome | None = None


deliveries_finished: Hook[[Tx, Sequence[Result]], None] = Hook()
"""Gets the results that are sent, dead or skipped."""
deliveries_failed: Hook[[Tx, Sequence[Result]], None] = Hook()
"""Gets the results of tries that failed, and will be repeated."""


def judge(delivery: Delivery, answer: Outcome, provider: Provider, now: datetime) -> Result:
    match answer:
        case Sent():
            return Result(delivery, "sent", tried=True, answer=answer)
        case Throttled() | Broken():
            # To the back of the queue, in case it is this one message that sets off the hold.
            return Result(delivery, None, answer.reason, now, answer=answer)
        case Retry() if not delivery.last_try and (
            delay := (answer.schedule or provider.retry_delay)(delivery.attempts + 1)
        ):
            due_at = now + max(delay, answer.after or timedelta())
            return Result(delivery, "failed", answer.reason, due_at, tried=True, answer=answer)
        case Retry() | Rejected():
            return Result(delivery, "dead", answer.reason, tried=True, answer=answer)


_RECORD = f"""
UPDATE deliveries d
SET status = coalesce(new.status, d.status), reason = new.reason, due_at = new.due_at,
    lease_id = NULL, attempts = d.attempts + new.tried::int,
    response_code = coalesce(new.code, d.response_code),
    response = coalesce(new.response, d.response), provider_id = new.provider_id,
    may_have_repeated = d.may_have_repeated OR new.unsure,
    finished_at = CASE WHEN new.status IN ('sent', 'dead', 'skipped') THEN $11::timestamptz END
FROM unnest($1::bigint[], $2::text[], $3::text[], $4::timestamptz[], $5::bool[], $6::int[],
            $7::text[], $8::text[], $9::bool[])
  AS new (id, status, reason, due_at, tried, code, response, provider_id, unsure)
WHERE {by_key("d", "new.id")}
  AND (d.lease_id = $10 OR (d.lease_id IS NULL AND d.due_at IS NOT NULL AND new.status = 'sent'
                            AND (d.provider_id = new.provider_id) IS NOT TRUE))
RETURNING d.id
"""


async def record(
    tx: Tx, lease_id: int, results: Sequence[Result], tell_listeners: bool = True
) -> None:
    """A lease that has run out may still report a success, unless another has taken it over
    or the provider has reported that very try as failed."""
    rows = []
    for result in results:
        answer = result.answer
        rows.append(
            (
                *(result.delivery.id, result.status, storable(result.reason), result.due_at),
                *(result.tried, answer and answer.code, answer and storable(answer.response)),
                answer.provider_id if type(answer) is Sent else None,
                type(answer) is Retry and answer.may_have_arrived,
            )
        )
    recorded = {id for (id,) in await tx.write(_RECORD, rows, lease_id, tx.now)}
    results = [result for result in results if result.delivery.id in recorded]
    await announce(tx, [result for result in results if result.status in FINAL], tell_listeners)
    if tell_listeners and (failed := [result for result in results if result.status == "failed"]):
        await deliveries_failed(tx, failed)


async def announce(tx: Tx, finished: Sequence[Result], tell_listeners: bool = True) -> None:
    signals = []
    for result in finished:
        delivery = result.delivery
        if delivery.execution_id and delivery.run_id and delivery.awaited is not None:
            data: Json = {"id": str(delivery.id), "status": result.status}
            if result.reason:
                data["reason"] = storable(result.reason)
                if result.answer and result.answer.code:
                    data["code"] = result.answer.code
            extra = result.answer.result if isinstance(result.answer, Sent) else None
            signal = Signal("delivery", delivery.awaited, data | (extra or {}))
            signals.append((delivery.execution_id, delivery.run_id, signal))
    await send_signals(tx, signals)
    if finished:
        await count_moves(
            tx, ((r.delivery.created_at, r.delivery.channel, None, r.status) for r in finished)
        )
    if finished and tell_listeners:
        await deliveries_finished(tx, finished)


def storable(text: str | None) -> str | None:
    """A provider may answer with any bytes at all."""
    return text and text.replace("\0", "").encode(errors="replace").decode()
