from datetime import datetime
from uuid import UUID

from rumbo.billing.plans import assign_plan, default_key, load_plans
from rumbo.db.runtime import Tx
from rumbo.engine.model import Key, Model, example
from rumbo.engine.plans import Plan
from rumbo.errors import Conflict, Invalid, NotFound
from rumbo.projects.operators import Operating
from rumbo.projects.system import SYSTEM_PROJECT
from rumbo.web.paging import Answer, Limit, Page
from rumbo.web.routing import api_router

router = api_router("Operator", prefix="/api/system")


class NamedPlan(Answer):
    key: str
    plan: Plan


class Customer(Answer):
    id: UUID
    name: str
    is_test: bool
    plan_key: str | None
    created_at: datetime


class Assignment(Model):
    model_config = example({"plan": "team"})

    plan: str | None
    """Null lifts all limits."""


async def _projects_on(tx: Tx, key: str) -> list[UUID]:
    async with tx.runtime.across_projects() as db:
        rows = await db.fetch("SELECT id FROM projects WHERE plan_key = $1 ORDER BY id", key)
    return [id for (id,) in rows]


async def _assign(tx: Tx, project_id: UUID, key: str | None) -> None:
    async with tx.visiting(project_id) as customer:
        if customer is None or project_id == SYSTEM_PROJECT:
            raise NotFound("There is no such project.")
        await assign_plan(customer, key)


@router.get("/plans")
async def list_plans(tx: Operating) -> Page[NamedPlan]:
    return Page(items=[NamedPlan(key=k, plan=plan) for k, plan in (await load_plans(tx)).items()])


@router.put("/plans/{key}")
async def save_plan(tx: Operating, key: Key, plan: Plan) -> NamedPlan:
    """A change applies at once to the projects that are on it."""
    await tx.execute("LOCK plans IN EXCLUSIVE MODE")
    others = {name: other for name, other in (await load_plans(tx)).items() if name != key}
    if plan.is_default and (current := default_key(others)):
        others[current].is_default = False
        await _store(tx, current, others[current])
    plans = others | {key: plan}
    if any(one.stripe_price for one in plans.values()) and not default_key(plans):
        message = "Selling a plan needs a default one, for projects whose subscription ends."
        raise Invalid.at("is_default", message)
    if plan.stripe_price and plan.stripe_price in (one.stripe_price for one in others.values()):
        raise Invalid.at("stripe_price", "Another plan has this price.")
    await _store(tx, key, plan)
    for project_id in await _projects_on(tx, key):
        await _assign(tx, project_id, key)
    return NamedPlan(key=key, plan=plan)


async def _store(tx: Tx, key: str, plan: Plan) -> None:
    await tx.execute(
        "INSERT INTO plans (key, terms) VALUES ($1, $2)"
        " ON CONFLICT (project_id, key) DO UPDATE SET terms = $2",
        *(key, plan.model_dump()),
    )


@router.delete("/plans/{key}", status_code=204)
async def delete_plan(tx: Operating, key: str) -> None:
    [terms] = await tx.one(f"plan '{key}'", "DELETE FROM plans WHERE key = $1 RETURNING terms", key)
    if await _projects_on(tx, key):
        raise Conflict("Projects are on this plan. Move them to another first.")
    if terms["is_default"] and await load_plans(tx):
        raise Conflict("Make another plan the default first.")


@router.get("/projects")
async def list_customers(
    tx: Operating, limit: Limit = 100, cursor: UUID | None = None
) -> Page[Customer]:
    """Every project of the installation, newest first."""
    async with tx.runtime.across_projects() as db:
        rows = await db.fetch(
            """
            SELECT id, name, is_test, plan_key, created_at FROM projects
            WHERE id <> $1 AND ($2::uuid IS NULL
                OR (created_at, id) < (SELECT created_at, id FROM projects WHERE id = $2))
            ORDER BY created_at DESC, id DESC LIMIT $3
            """,
            *(SYSTEM_PROJECT, cursor, limit + 1),
        )
    items = [Customer(**row) for row in rows[:limit]]
    return Page(items=items, next=str(items[-1].id) if len(rows) > limit else None)


@router.put("/projects/{id}/plan", status_code=204)
async def set_customer_plan(tx: Operating, id: UUID, assignment: Assignment) -> None:
    await _assign(tx, id, assignment.plan)
