"""Stripe: checkout, the portal, and keeping the local copy of each subscription right."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any
from uuid import UUID

from rumbo.billing.plans import assign_plan, default_key, load_plans
from rumbo.db.runtime import Row, Runtime, Tx
from rumbo.errors import Conflict, NotFound, Refusal, Unauthorized
from rumbo.hooks import Hook
from rumbo.logs import log
from rumbo.settings import Settings

if TYPE_CHECKING:
    from stripe import StripeClient

# While Stripe is still trying to collect, the customer keeps what they have.
_PAYING = ("active", "trialing", "past_due")

payment_failed: Hook[[Tx], None] = Hook()


class StripeUnavailable(Refusal):
    status = 502


@asynccontextmanager
async def _stripe(settings: Settings) -> AsyncIterator["StripeClient"]:
    # Imported here, as it is large and most installations never bill.
    import stripe

    if not settings.stripe_secret_key:
        raise Conflict("This installation takes no payments. Ask its operator for another plan.")
    http = stripe.AIOHTTPClient(timeout=8)
    try:
        yield stripe.StripeClient(
            settings.stripe_secret_key.get_secret_value(),
            base_addresses={"api": settings.stripe_api_url},
            http_client=http,
            max_network_retries=1,
        )
    except stripe.StripeError as error:
        log.warning("Stripe failed", error=type(error).__name__, code=error.code)
        raise StripeUnavailable("Stripe could not do that. Try again in a moment.") from None
    finally:
        await http.close_async()  # type: ignore[no-untyped-call]


async def current_subscription(tx: Tx) -> Row | None:
    """The newest one that is being paid, or else the newest."""
    return await tx.fetchrow(
        "SELECT *, status = ANY($1) AS paying FROM subscriptions"
        " WHERE project_id = current_project() ORDER BY paying DESC, created_at DESC LIMIT 1",
        _PAYING,
    )


def _way_back(tx: Tx) -> str:
    return f"{tx.runtime.public_url}/console/settings/plan?project={tx.project.id}"


async def checkout_url(tx: Tx, price: str) -> str:
    earlier = await current_subscription(tx)
    if earlier and earlier["paying"]:
        raise Conflict("This project has a subscription. Change it in the billing portal.")
    options: Any = {
        "mode": "subscription",
        "line_items": [{"price": price, "quantity": 1}],
        "success_url": _way_back(tx),
        "cancel_url": _way_back(tx),
        "client_reference_id": str(tx.project.id),
        # A session's own metadata does not reach its subscription.
        "subscription_data": {"metadata": {"project": str(tx.project.id)}},
        **({"customer": earlier["customer"]} if earlier else {}),
    }
    async with _stripe(tx.runtime.settings) as client:
        return str((await client.v1.checkout.sessions.create_async(options)).url)


async def portal_url(tx: Tx) -> str:
    subscription = await current_subscription(tx)
    if subscription is None:
        raise Conflict("This project has never had a subscription.")
    async with _stripe(tx.runtime.settings) as client:
        session = await client.v1.billing_portal.sessions.create_async(
            {"customer": subscription["customer"], "return_url": _way_back(tx)}
        )
    return session.url


def subscription_in(settings: Settings, body: bytes, signature: str) -> str | None:
    """The id of the subscription that a webhook is about, if it is about one."""
    import stripe

    if not settings.stripe_webhook_secret:
        raise Unauthorized("RUMBO_STRIPE_WEBHOOK_SECRET is not set.")
    secret = settings.stripe_webhook_secret.get_secret_value()
    # The library cannot compare other characters.
    signature = signature.encode("ascii", "replace").decode()
    try:
        about = stripe.Webhook.construct_event(body, signature, secret).to_dict()["data"]["object"]
    except stripe.SignatureVerificationError:
        raise Unauthorized("The Stripe-Signature is wrong, or more than 5 minutes old.") from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise Refusal("The body is not a Stripe event.") from None
    # An invoice names its subscription in one of two places, by the endpoint's API version.
    nested = (about.get("parent") or {}).get("subscription_details") or {}
    own = about.get("id") if about.get("object") == "subscription" else None
    found: str | None = own or about.get("subscription") or nested.get("subscription")
    return found


async def sync_subscription(runtime: Runtime, stripe_id: str) -> None:
    """Events repeat and come in any order, so each only prompts a fresh read from Stripe."""
    async with _stripe(runtime.settings) as client:

        async def read() -> dict[str, Any]:
            return (await client.v1.subscriptions.retrieve_async(stripe_id)).to_dict()

        try:
            project_id = UUID((await read())["metadata"]["project"])
        except (KeyError, ValueError):
            # Something else that the same Stripe account sells.
            return
        async with AsyncExitStack() as stack:
            try:
                tx = await stack.enter_async_context(runtime.transaction(project_id))
            except NotFound:
                # Another installation's. Refused, it would come back for three days.
                return
            # Read again under the lock, or a slow answer could overwrite a newer one.
            await tx.execute("SELECT FROM projects WHERE id = $1 FOR NO KEY UPDATE", project_id)
            await _store(tx, await read())


async def _store(tx: Tx, subscription: dict[str, Any]) -> None:
    item, status = subscription["items"]["data"][0], subscription["status"]
    ends = subscription.get("cancel_at") or item.get("current_period_end")
    earlier = await current_subscription(tx)
    await tx.execute(
        """
        INSERT INTO subscriptions
            (stripe_id, customer, status, price, period_ends_at, cancelling, created_at)
        VALUES ($1, $2, $3, $4, $5, $6, $7)
        ON CONFLICT (project_id, stripe_id)
        DO UPDATE SET status = $3, price = $4, period_ends_at = $5, cancelling = $6
        """,
        *(subscription["id"], subscription["customer"], status, item["price"]["id"]),
        datetime.fromtimestamp(ends, UTC) if ends else None,
        bool(subscription.get("cancel_at") or subscription.get("cancel_at_period_end")),
        datetime.fromtimestamp(subscription["created"], UTC),
    )
    current, plans = await current_subscription(tx), await load_plans(tx)
    assert current
    if current["paying"]:
        # A price that no plan has any more leaves the customer on the plan that they bought.
        for key in (key for key, plan in plans.items() if plan.stripe_price == current["price"]):
            await assign_plan(tx, key)
    elif earlier and earlier["paying"]:
        await assign_plan(tx, default_key(plans))
    if current["status"] == "past_due" and not (earlier and earlier["status"] == "past_due"):
        await payment_failed(tx)
