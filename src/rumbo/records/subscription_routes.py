from typing import Annotated, Any, Literal

from fastapi import Request
from pydantic import Field

from rumbo.db.runtime import Tx
from rumbo.delivery.outbox import queue_messages
from rumbo.engine.messages import Send
from rumbo.engine.model import Json, Key, example
from rumbo.errors import Conflict, Invalid
from rumbo.records.endpoints import load_endpoint, save_endpoint
from rumbo.records.short_forms import (
    READ_RULES,
    WRITE_RULES,
    Form,
    FormKind,
    SavedForm,
    Stored,
)
from rumbo.records.trials import RecordTrial, try_out
from rumbo.records.triggering import OWN_EVENTS
from rumbo.web.access import requires
from rumbo.web.paging import Answer, Id, Page, Paging
from rumbo.web.routing import api_router

router = api_router("Webhook subscriptions")

Reading = Annotated[Tx, requires(READ_RULES)]
Writing = Annotated[Tx, requires(WRITE_RULES)]

Payload = Literal["record", "keys", "template"]
_SUBSCRIPTIONS = FormKind("webhook subscription", "webhook.send", ("record", OWN_EVENTS), "")


class SubscriptionForm(Form):
    model_config = example(
        {
            "name": "Orders to the ERP",
            "object": "order",
            "events": ["insert", "update"],
            "endpoint": {"url": "https://erp.example.com/hooks/orders", "secret": "a long phrase"},
        }
    )

    object: Key | None = None
    """Without one, `events` are Rumbo's own, such as task.resolved."""
    events: list[str] = Field(min_length=1)
    payload: Payload | None = None
    template: str | None = None
    connector: Key | None = None
    """By default, the one that has the subscription's key."""
    endpoint: dict[str, Any] | None = None
    """The config of that webhook connector. Leave it out to use the connector as it is."""


class WebhookSubscription(SavedForm):
    id: Id
    """The `subscriptionId` of its deliveries."""
    payload: Payload
    template: str | None
    connector: str | None
    endpoint: dict[str, Any] | None
    """Secrets are masked."""


class SentTest(Answer):
    delivery_id: Id
    would_fire: bool
    """Whether a save of the record would have sent it too."""
    reason: str | None


async def _describe(tx: Tx, form: Stored) -> Json:
    action = form.program.nodes[0].action.model_dump()
    endpoint = await load_endpoint(tx, action["connector"])
    return form.described() | action | {"id": form.program.workflow_id, "endpoint": endpoint}


@router.get("/webhook-subscriptions")
async def list_subscriptions(
    tx: Reading, paging: Paging, object: str | None = None
) -> Page[WebhookSubscription]:
    """Every published workflow that only sends a webhook about a record or a Rumbo event."""
    forms, cursor = await _SUBSCRIPTIONS.page(tx, paging, object)
    return Page(
        items=[WebhookSubscription(**await _describe(tx, form)) for form in forms], next=cursor
    )


@router.get("/webhook-subscriptions/{key}")
async def get_subscription(tx: Reading, key: str) -> WebhookSubscription:
    form = await _SUBSCRIPTIONS.find(tx, key)
    described = await _describe(tx, form)
    warnings = await _SUBSCRIPTIONS.warnings(tx, form, "endpoint", described["endpoint"])
    return WebhookSubscription(**described, warnings=warnings)


@router.put("/webhook-subscriptions/{key}")
async def save_subscription(
    tx: Writing, request: Request, key: Key, form: SubscriptionForm
) -> WebhookSubscription:
    """Publishes the workflow of that key, which is live at once."""
    connector = form.connector or key
    if form.endpoint is not None:
        is_its_own = await _SUBSCRIPTIONS.owns(tx, key, connector)
        await save_endpoint(tx, request, connector, "endpoint", form.endpoint, is_its_own)
    elif not form.connector and await load_endpoint(tx, connector) is None:
        raise Invalid.at("endpoint", "Give an endpoint with a url, or name a connector.")
    trigger = {"type": "record", "object": form.object} if form.object else {"type": OWN_EVENTS}
    config = form.model_dump(include={"payload", "template"}, exclude_none=True)
    await _SUBSCRIPTIONS.save(
        tx, key, form, trigger | {"events": form.events}, config | {"connector": connector}
    )
    return await get_subscription(tx, key)


@router.post("/webhook-subscriptions/{key}/test", status_code=202)
async def send_test_webhook(tx: Writing, key: str, body: RecordTrial) -> SentTest:
    """Queues a real delivery with the event `test`, even if a save would not."""
    form = await _SUBSCRIPTIONS.find(tx, key)
    turn, obstacle = await try_out(tx, form, body.record_id, event="test")
    messages = [(None, effect) for effect in turn.effects if isinstance(effect, Send)]
    if not messages:
        raise Conflict(turn.run.error or "The workflow ends before it sends anything.")
    [delivery_id] = await queue_messages(tx, messages)
    return SentTest(delivery_id=delivery_id, would_fire=obstacle is None, reason=obstacle)
