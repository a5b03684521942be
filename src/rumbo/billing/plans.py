"""The operator's plans, and putting a project on one."""

from dataclasses import replace

from rumbo.db.runtime import Tx
from rumbo.engine.plans import Plan
from rumbo.errors import NotFound
from rumbo.hooks import Hook
from rumbo.projects.projects import project_created
from rumbo.projects.system import SYSTEM_PROJECT, system_beside

plan_changed: Hook[[Tx], None] = Hook()


async def load_plans(tx: Tx) -> dict[str, Plan]:
    async with system_beside(tx) as system:
        rows = await system.fetch("SELECT key, terms FROM plans ORDER BY key") if system else []
    return {key: Plan.model_validate(terms) for key, terms in rows}


def default_key(plans: dict[str, Plan]) -> str | None:
    return next((key for key, plan in plans.items() if plan.is_default), None)


async def assign_plan(tx: Tx, key: str | None) -> None:
    """With None, the project has no limits. Nothing that it has is deleted either way."""
    plans = await load_plans(tx)
    if key is not None and key not in plans:
        raise NotFound(f"There is no plan '{key}'.")
    plan = plans[key] if key else None
    await tx.execute(
        "UPDATE projects SET plan_key = $2, plan = $3 WHERE id = $1",
        *(tx.project.id, key, plan and plan.model_dump()),
    )
    tx.project = replace(tx.project, plan=plan)
    await plan_changed(tx)


@project_created.listen
async def _start_on_the_default(tx: Tx) -> None:
    if tx.project.id != SYSTEM_PROJECT and (key := default_key(await load_plans(tx))):
        await assign_plan(tx, key)
