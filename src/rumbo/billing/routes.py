from datetime import datetime
from typing import Annotated, get_args

from fastapi import Header, Request

from rumbo.billing import payments
from rumbo.billing.plans import load_plans
from rumbo.billing.usage import count_usage
from rumbo.db.runtime import Tx
from rumbo.engine.model import Model, example
from rumbo.engine.plans import Measure, Plan
from rumbo.errors import Invalid
from rumbo.projects.routes import Reading
from rumbo.web.access import requires, runtime_of
from rumbo.web.paging import Answer
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router

router = api_router("Billing", prefix="")

Paying = Annotated[Tx, requires(permission("billing:manage", "Buy and change the plan", "admin"))]


class Usage(Answer):
    measure: Measure
    used: int
    limit: int | None


class Subscription(Answer):
    status: str
    paying: bool
    period_ends_at: datetime | None
    cancelling: bool
    """Whether it ends, instead of renewing, at `period_ends_at`."""


class Billing(Answer):
    plan_key: str | None
    plan: Plan | None
    """Null where there are no limits."""
    usage: list[Usage]
    subscription: Subscription | None
    for_sale: dict[str, Plan]


class Purchase(Model):
    model_config = example({"plan": "team"})

    plan: str


class StripePage(Answer):
    url: str
    """Send the browser there."""


async def _for_sale(tx: Tx) -> dict[str, Plan]:
    plans = await load_plans(tx) if tx.runtime.settings.stripe_secret_key else {}
    return {key: plan for key, plan in plans.items() if plan.stripe_price}


@router.get("/api/billing")
async def get_billing(tx: Reading) -> Billing:
    """The plan, and how much of it is used. This never calls Stripe."""
    plan, subscription = tx.project.plan, await payments.current_subscription(tx)
    return Billing(
        plan_key=await tx.fetchval("SELECT plan_key FROM projects WHERE id = $1", tx.project.id),
        plan=plan,
        usage=[
            Usage(measure=name, used=await count_usage(tx, name), limit=getattr(plan.limits, name))
            for name in get_args(Measure)
            if plan
        ],
        subscription=Subscription(**subscription) if subscription else None,
        for_sale=await _for_sale(tx),
    )


@router.post("/api/billing/checkout")
async def start_checkout(tx: Paying, purchase: Purchase) -> StripePage:
    plan = (await _for_sale(tx)).get(purchase.plan)
    if plan is None:
        raise Invalid.at("plan", f"The plan '{purchase.plan}' is not for sale.")
    return StripePage(url=await payments.checkout_url(tx, str(plan.stripe_price)))


@router.post("/api/billing/portal")
async def open_billing_portal(tx: Paying) -> StripePage:
    """Where the customer changes plan or card, cancels, and finds invoices."""
    return StripePage(url=await payments.portal_url(tx))


@router.post("/stripe/webhook", status_code=204)
async def receive_stripe_event(
    request: Request, stripe_signature: Annotated[str, Header()] = ""
) -> None:
    runtime = runtime_of(request)
    if found := payments.subscription_in(runtime.settings, await request.body(), stripe_signature):
        await payments.sync_subscription(runtime, found)
