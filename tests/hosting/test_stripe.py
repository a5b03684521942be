import copy
import uuid

import pytest

from tests.support.members import browser_of, sign_in


@pytest.fixture
async def customer(operator, new_project):
    await operator.put(
        "/system/plans/free", {"name": "Free", "is_default": True, "limits": {"subscribers": 1}}
    )
    for key in ("team", "scale"):
        await operator.put(
            f"/system/plans/{key}", {"name": key.title(), "stripe_price": f"price_{key}"}
        )
    return await new_project()


async def buy(customer, stripe, plan="team"):
    return stripe.pay((await customer.post("/billing/checkout", {"plan": plan}))["url"])


async def tell(customer, stripe, *event, **options):
    return (await browser_of(customer).http.post(**stripe.event(*event, **options))).status_code


async def plan_of(customer):
    return (await customer.get("/billing"))["plan_key"]


async def test_buying_changing_and_cancelling(customer, stripe):
    assert await plan_of(customer) == "free"
    await customer.post("/billing/portal", expect=409)
    subscription = await buy(customer, stripe)
    session = {"object": "checkout.session", "subscription": subscription["id"]}
    assert await tell(customer, stripe, "checkout.session.completed", session) == 204
    await customer.add_people(3)
    await customer.post("/billing/checkout", {"plan": "scale"}, expect=409)
    portal = await customer.post("/billing/portal")
    assert stripe.sessions[portal["url"]]["customer"] == subscription["customer"]

    subscription["items"]["data"][0]["price"]["id"] = "price_scale"
    await tell(customer, stripe, "customer.subscription.updated", subscription)
    calls = len(stripe.requests)
    assert (await plan_of(customer), len(stripe.requests)) == ("scale", calls)

    subscription["status"] = "canceled"
    await tell(customer, stripe, "customer.subscription.deleted", subscription)
    assert (await plan_of(customer), len(await customer.items("/subscribers"))) == ("free", 3)


async def test_events_that_repeat_or_come_late_change_nothing(customer, stripe):
    first = await buy(customer, stripe)
    while_active = copy.deepcopy(first)
    await tell(customer, stripe, "customer.subscription.created", first)
    first["status"] = "canceled"
    await tell(customer, stripe, "customer.subscription.deleted", first)
    await tell(customer, stripe, "customer.subscription.created", while_active)
    assert await plan_of(customer) == "free"

    second = await buy(customer, stripe, "scale")
    await tell(customer, stripe, "customer.subscription.created", second)
    await tell(customer, stripe, "customer.subscription.deleted", first)
    assert (await plan_of(customer), second["customer"]) == ("scale", first["customer"])


async def test_a_failed_payment_is_told_once_and_keeps_the_plan(customer, stripe, inbox):
    await sign_in(customer, "owner")
    subscription = await buy(customer, stripe)
    subscription["status"] = "past_due"
    invoice = {
        "object": "invoice",
        "parent": {"subscription_details": {"subscription": subscription["id"]}},
    }
    for _ in range(2):
        await tell(customer, stripe, "invoice.payment_failed", invoice)
    assert [message["Subject"] for message in await inbox()] == ["The payment for Tests failed"]
    assert await plan_of(customer) == "team"


@pytest.mark.parametrize("forgery", [{"secret": "whsec_other"}, {"age": 600}])
async def test_a_bad_signature_changes_nothing(customer, stripe, forgery):
    subscription = await buy(customer, stripe)
    assert (
        await tell(customer, stripe, "customer.subscription.created", subscription, **forgery)
        == 401
    )
    assert await plan_of(customer) == "free"


async def test_what_is_not_ours_is_acknowledged_and_what_is_garbled_is_refused(customer, stripe):
    subscription = await buy(customer, stripe)
    subscription["metadata"]["project"] = str(uuid.uuid4())
    assert await tell(customer, stripe, "customer.subscription.created", subscription) == 204
    for signature in (b"", b"t=x,v1=y", b"t=1,v1=\xf1", b"t"):
        answer = await browser_of(customer).http.post(
            "/stripe/webhook", content=b"{}", headers={"Stripe-Signature": signature}
        )
        assert (answer.status_code, "Stripe-Signature" in answer.text) == (401, True)
    assert await plan_of(customer) == "free"


async def test_plans_that_are_needed_cannot_be_taken_away(customer, operator):
    await operator.delete("/system/plans/free", expect=409)
    await operator.put("/system/plans/free", {"name": "Free"}, expect=422)
