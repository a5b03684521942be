"""The last look at messages before they leave, and what pausing or cancelling does to them."""

from collections.abc import Awaitable, Callable, Iterable, Sequence

from rumbo.db.runtime import Tx
from rumbo.delivery.deliveries import Delivery
from rumbo.delivery.outcomes import Result
from rumbo.engine.pacing import STALE
from rumbo.runs.controls import Command, controlled

# Returns a result for each delivery that must not leave now: skipped, or due again later.
Gate = Callable[[Tx, Sequence[Delivery]], Awaitable[Iterable[Result]]]
_GATES: list[tuple[int, Gate]] = []

_CANCELLED = "Its run was cancelled."


def gate(order: int) -> Callable[[Gate], Gate]:
    """Each gate sees only what those of a lower order have let through."""

    def register(check: Gate) -> Gate:
        _GATES.append((order, check))
        _GATES.sort(key=lambda entry: entry[0])
        return check

    return register


async def pass_gates(tx: Tx, deliveries: list[Delivery]) -> tuple[list[Delivery], list[Result]]:
    stopped: list[Result] = []
    for _, check in _GATES:
        if deliveries and (results := list(await check(tx, deliveries))):
            stopped += results
            ids = {result.delivery.id for result in results}
            deliveries = [delivery for delivery in deliveries if delivery.id not in ids]
    return deliveries, stopped


@gate(10)
async def _execution_is_running(tx: Tx, deliveries: Sequence[Delivery]) -> list[Result]:
    # The lock makes a resumption wait, so that it finds the messages that are parked here.
    rows = await tx.fetch(
        "SELECT id, state FROM executions WHERE id = ANY($1) AND state <> 'running' FOR SHARE",
        list({delivery.execution_id for delivery in deliveries}),
    )
    states = {row["id"]: row["state"] for row in rows}
    return [
        Result(delivery, "skipped", _CANCELLED) if state == "cancelled" else Result(delivery, None)
        for delivery in deliveries
        if (state := states.get(delivery.execution_id))
    ]


@gate(20)
async def _is_fresh(tx: Tx, deliveries: Sequence[Delivery]) -> list[Result]:
    return [
        Result(delivery, "skipped", STALE)
        for delivery in deliveries
        if delivery.expires_at and delivery.expires_at < tx.now
    ]


_CHANGES = {
    "pause": ("due_at = NULL", "d.run_id = $2 AND d.due_at <= $3"),
    # Time spent paused does not make a message stale.
    "resume": (
        "due_at = greatest(due_at, $3), expires_at = $3::timestamptz + (expires_at - created_at)",
        "NOT (SELECT paused FROM runs WHERE project_id = d.project_id AND id = d.run_id)",
    ),
    "cancel": (
        f"status = 'skipped', reason = '{_CANCELLED}', due_at = NULL, finished_at = $3",
        "true",
    ),
}


@controlled.listen
async def _follow_the_run(tx: Tx, command: Command, execution_id: int, run_id: int | None) -> None:
    """A paused execution's messages are parked by its gate, as they come up."""
    if command not in _CHANGES or (command == "pause" and run_id is None):
        return
    change, condition = _CHANGES[command]
    rows = await tx.fetch(
        f"""
        UPDATE deliveries d SET {change}
        WHERE d.execution_id = $1 AND ($2::bigint IS NULL OR d.run_id = $2)
          AND d.status IN ('pending', 'failed') AND d.lease_id IS NULL AND {condition}
        RETURNING lane_id
        """,
        *(execution_id, run_id, tx.now),
    )
    tx.to_wake.update(lane for (lane,) in rows)
