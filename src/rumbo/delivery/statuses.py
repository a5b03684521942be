"""What providers report of a message after taking it. Reports come late, early and unordered."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import get_args

from rumbo.db.runtime import Row, Tx, by_key, dumps
from rumbo.delivery.connectors import provider_of
from rumbo.delivery.deliveries import DELIVERY_COLUMNS, Delivery
from rumbo.delivery.outcomes import Result, announce, deliveries_finished, storable
from rumbo.delivery.totals import count_moves
from rumbo.hooks import Hook
from rumbo.providers.base import Sent
from rumbo.providers.callbacks import ReportedStatus, StatusUpdate

statuses_advanced: Hook[[Tx, Sequence[tuple[Delivery, StatusUpdate]]], None] = Hook()

_RANKS = {status: rank for rank, status in enumerate(get_args(ReportedStatus), start=1)}
_FIND = f"""
SELECT d.status, d.provider_id, d.lease_id, {DELIVERY_COLUMNS}
FROM unnest($2::bigint[] || ARRAY(
    SELECT id FROM deliveries WHERE connector_id = $1 AND provider_id = ANY($3)
)) AS named (id)
JOIN deliveries d ON {by_key("d", "named.id")}
WHERE d.connector_id = $1 ORDER BY d.id FOR NO KEY UPDATE OF d
"""
_ADVANCE = f"""
UPDATE deliveries d
SET status = new.status, reason = new.reason,
    provider_id = coalesce(new.provider_id, d.provider_id),
    attempts = d.attempts + (d.lease_id IS NOT NULL)::int, due_at = NULL, lease_id = NULL,
    batch = NULL, finished_at = coalesce(d.finished_at, $5)
FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[])
  AS new (id, status, reason, provider_id)
WHERE {by_key("d", "new.id")}
"""
_TRY_AGAIN = f"""
UPDATE deliveries d
SET status = 'failed', reason = new.reason, provider_id = new.provider_id, lease_id = NULL,
    attempts = d.attempts + (d.lease_id IS NOT NULL)::int, finished_at = NULL,
    due_at = new.due_at
FROM unnest($1::bigint[], $2::text[], $3::text[], $4::timestamptz[])
  AS new (id, reason, provider_id, due_at)
WHERE {by_key("d", "new.id")}
  AND NOT EXISTS (SELECT FROM runs WHERE id = d.run_id AND status = 'cancelled')
RETURNING d.id, d.lane_id
"""
# Of an early update and the answer that it waits for, whichever takes this second sees the other.
_LOCK = "SELECT pg_advisory_xact_lock{}('early_updates'::regclass::int, hashtext($1))"


async def apply_updates(tx: Tx, connector_id: int, updates: Sequence[StatusUpdate]) -> None:
    unmatched = await _advance(tx, connector_id, updates)
    if early := [update for update in unmatched if update.provider_id]:
        await tx.execute(_LOCK.format(""), tx.project.id.hex)
        await tx.write(
            "INSERT INTO early_updates (provider_id, notice, connector_id)"
            " SELECT id, notice::json, $3 FROM unnest($1::text[], $2::text[]) AS new (id, notice)",
            [(u.provider_id, dumps(asdict(u))) for u in await _advance(tx, connector_id, early)],
            connector_id,
        )


@deliveries_finished.listen
async def _apply_early_updates(tx: Tx, results: Sequence[Result]) -> None:
    ids = [r.answer.provider_id for r in results if type(r.answer) is Sent and r.answer.provider_id]
    if not ids:
        return
    await tx.execute(_LOCK.format("_shared"), tx.project.id.hex)
    by_connector = defaultdict(list)
    for connector_id, notice in await tx.fetch(
        "DELETE FROM early_updates WHERE project_id = current_project() AND provider_id = ANY($1)"
        " RETURNING connector_id, notice",
        ids,
    ):
        by_connector[connector_id].append(StatusUpdate(**notice))
    for connector_id, updates in by_connector.items():
        await _advance(tx, connector_id, updates)


async def _advance(
    tx: Tx, connector_id: int, updates: Sequence[StatusUpdate]
) -> list[StatusUpdate]:
    """Returns the updates that name no known delivery."""
    if not updates:
        return []
    rows = await tx.fetch(
        _FIND,
        connector_id,
        [update.delivery_id for update in updates if update.delivery_id],
        [update.provider_id for update in updates if update.provider_id],
    )
    by_id = {row["id"]: row for row in rows}
    by_provider_id = {row["provider_id"]: row for row in rows if row["provider_id"]}
    unmatched = []
    moves: dict[int, tuple[Delivery, StatusUpdate]] = {}
    for update in sorted(updates, key=lambda update: _RANKS[update.status]):
        row = by_id.get(update.delivery_id) or by_provider_id.get(update.provider_id)
        if row is None:
            unmatched.append(update)
        elif _moves_forward(row["status"], row["provider_id"], update):
            moves[row["id"]] = Delivery(*row[3:]), update
    if passing := [(by_id[id], update) for id, (_, update) in moves.items() if update.is_passing]:
        for id in await _try_again(tx, connector_id, passing):
            del moves[id]
    await tx.write(
        _ADVANCE,
        [(id, u.status, storable(u.reason), u.provider_id) for id, (_, u) in moves.items()],
        tx.now,
    )
    unsettled = [move for id, move in moves.items() if by_id[id]["status"] in ("pending", "failed")]
    await announce(tx, [_as_result(*move) for move in unsettled])
    await count_moves(
        tx,
        [
            (delivery.created_at, delivery.channel, by_id[id]["status"], update.status)
            for id, (delivery, update) in moves.items()
            if by_id[id]["status"] not in ("pending", "failed")
        ],
    )
    if moves:
        await statuses_advanced(tx, list(moves.values()))
    return unmatched


async def _try_again(
    tx: Tx, connector_id: int, failures: Sequence[tuple[Row, StatusUpdate]]
) -> set[int]:
    """Puts back in the queue those that have tries left, and returns their ids."""
    query = "SELECT * FROM connectors WHERE id = $1 FOR KEY SHARE"
    connector = await tx.fetchrow(query, connector_id)
    if not (provider := connector and provider_of(tx, connector)):
        return set()
    tries = [
        (row["id"], storable(update.reason), update.provider_id, tx.now + delay)
        for row, update in failures
        if row["status"] in ("pending", "failed", "sent") and not row["last_try"]
        if (delay := provider.retry_delay(row["attempts"] + (row["lease_id"] is not None)))
    ]
    lanes = {row["id"]: row["lane_id"] for row in await tx.write(_TRY_AGAIN, tries)}
    tx.to_wake.update(lanes.values())
    queued = (row for row, _ in failures if row["id"] in lanes)
    await count_moves(tx, [(r["created_at"], r["channel"], r["status"], "failed") for r in queued])
    return set(lanes)


def _moves_forward(status: str, provider_id: str | None, update: StatusUpdate) -> bool:
    if provider_id is None:
        # Even if it was given up after a timeout, the provider has it.
        return status == "dead" or _RANKS[update.status] > _RANKS.get(status, 0)
    # A delivery that is being retried still has the id of its earlier try.
    is_current = update.provider_id in (None, provider_id)
    if status in ("pending", "failed"):
        has_arrived = update.provider_id and update.status in ("delivered", "read")
        return not is_current or bool(has_arrived)
    if not is_current and update.status in ("dead", "bounced"):
        return False
    return _RANKS[update.status] > _RANKS.get(status, 0)


def _as_result(delivery: Delivery, update: StatusUpdate) -> Result:
    if update.status in ("dead", "bounced"):
        return Result(delivery, "dead", update.reason or "The provider could not deliver it.")
    return Result(delivery, "sent", answer=Sent(update.provider_id, update.result))
