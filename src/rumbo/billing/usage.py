"""How much of each limit a project uses."""

from datetime import UTC, datetime

from rumbo.db.runtime import Tx
from rumbo.engine.plans import Measure
from rumbo.hooks import Hook

nearing_limit: Hook[[Tx, Measure, int, int], None] = Hook()
"""Gets the amount and the limit, as the amount passes four fifths of it."""

_COUNTED = {
    "subscribers": "subscribers WHERE project_id = current_project() AND id > 0",
    "members": "members WHERE project_id = current_project() AND active",
    "workflows": (
        "workflows WHERE project_id = current_project() AND enabled AND version_id IS NOT NULL"
        " AND key NOT LIKE '(%'"
    ),
}


def _period(measure: Measure) -> str:
    """By the real clock, or a test project could move itself into a new allowance."""
    return f"{datetime.now(UTC):%Y-%m}" if measure == "messages_per_month" else ""


async def count_usage(tx: Tx, measure: Measure) -> int:
    if measure not in _COUNTED:
        query = (
            "SELECT amount FROM usage"
            " WHERE project_id = current_project() AND measure = $1 AND period = $2"
        )
        return await tx.fetchval(query, measure, _period(measure)) or 0
    amount: int = await tx.fetchval(f"SELECT count(*) FROM {_COUNTED[measure]}")
    return amount


async def add_usage(tx: Tx, measure: Measure, added: int) -> int:
    """The new amount. Its row stays locked, so that two writers cannot share the last place."""
    amount: int = await tx.fetchval(
        """
        INSERT INTO usage AS u (measure, period, amount) VALUES ($1, $2, $3)
        ON CONFLICT (project_id, measure, period) DO UPDATE SET amount = u.amount + $3
        RETURNING amount
        """,
        *(measure, _period(measure), added),
    )
    limit = getattr(tx.project.plan.limits, measure) if tx.project.plan else None
    # Additions are only ever added up, so a figure that would matter is counted afresh.
    if measure in _COUNTED and limit is not None and _matters(amount, added, limit):
        amount = await recount(tx, measure)
    if limit and amount - added < limit * 0.8 <= amount <= limit:
        await nearing_limit(tx, measure, amount, limit)
    return amount


def _matters(amount: int, added: int, limit: int) -> bool:
    return amount > limit or amount - added < limit * 0.8 <= amount


async def recount(tx: Tx, measure: Measure) -> int:
    amount = await count_usage(tx, measure)
    await tx.execute(
        "INSERT INTO usage (measure, period, amount) VALUES ($1, '', $2)"
        " ON CONFLICT (project_id, measure, period) DO UPDATE SET amount = $2",
        *(measure, amount),
    )
    return amount
