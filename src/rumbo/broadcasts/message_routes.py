from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from rumbo.audience.events import check_data_size
from rumbo.audience.profiles import Email
from rumbo.audience.routes import MAX_BATCH
from rumbo.audience.subscribers import find_subscribers
from rumbo.broadcasts.documents import LoneMessage, refuse_unsendable
from rumbo.broadcasts.sharing import shared_execution, shared_version, without_finished_text
from rumbo.db.runtime import Tx
from rumbo.engine.checks import check_program
from rumbo.engine.model import Json, Model, Name, example
from rumbo.errors import Fault, Invalid
from rumbo.runs.entry import Entry, enter, trigger_context
from rumbo.runs.executions import create_execution, seal
from rumbo.web.access import requires
from rumbo.web.paging import Answer, Id
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router
from rumbo.workflows.versions import Version, load_world

router = api_router("Messages")

Sending = Annotated[
    Tx, requires(permission("messages:send", "Send single messages", "editor", routine=True))
]

_RECEIPT = {"subject": "Your receipt", "html": "<p>You paid {{ trigger.data.total }}.</p>"}


class Recipient(Model):
    subscriber: Name | None = None
    """An external id."""
    to: Email | None = None
    """For email: another address than the subscriber's, or one that is no subscriber's."""
    data: dict[str, Any] = Field(default_factory=dict)
    """The message reads it as `trigger.data`."""

    _data_fits = field_validator("data")(check_data_size)

    @model_validator(mode="after")
    def _is_somebody(self) -> Self:
        if self.subscriber is None and self.to is None:
            raise ValueError("Give a subscriber, an address in to, or both.")
        return self


class SingleMessage(LoneMessage, Recipient):
    model_config = example({"subscriber": "cust-41", "message": _RECEIPT, "data": {"total": "$12"}})


class MessageBatch(LoneMessage):
    model_config = example(
        {"message": _RECEIPT, "recipients": [{"subscriber": "cust-41", "data": {"total": "$12"}}]}
    )

    recipients: list[Recipient] = Field(min_length=1, max_length=MAX_BATCH)


class QueuedMessage(Answer):
    run_id: Id
    """`GET /api/deliveries?run=` tells how it went."""


class QueuedBatch(Answer):
    execution_id: Id
    """`GET /api/deliveries?execution=` tells how each message went."""
    count: int


@router.post("/messages", status_code=202)
async def send_message(tx: Sending, single: SingleMessage) -> QueuedMessage:
    """Transactional unless `message.transactional` is false: it goes ahead of bulk messages."""
    version, entries = await _prepare(tx, single, [single], "")
    [run_id] = await enter(tx, version, await shared_execution(tx, version), entries)
    return QueuedMessage(run_id=run_id)


@router.post("/messages/batch", status_code=202)
async def send_message_batch(tx: Sending, batch: MessageBatch) -> QueuedBatch:
    """One message with each recipient's data. It takes all of them or, if one is invalid, none."""
    version, entries = await _prepare(tx, batch, batch.recipients, "recipients.{}.")
    execution_id = await create_execution(tx, version, "manual")
    await enter(tx, version, execution_id, entries)
    await seal(tx, execution_id)
    return QueuedBatch(execution_id=execution_id, count=len(entries))


async def _prepare(
    tx: Tx, lone: LoneMessage, recipients: Sequence[Recipient], at: str
) -> tuple[Version, list[Entry]]:
    ids = await find_subscribers(tx, {one.subscriber for one in recipients if one.subscriber})
    faults = []
    for index, one in enumerate(recipients):
        if one.subscriber and one.subscriber not in ids:
            message = f"There is no subscriber '{one.subscriber}'."
            faults.append(Fault(path=f"{at.format(index)}subscriber", message=message))
        if one.to and lone.channel != "email":
            faults.append(Fault(path=f"{at.format(index)}to", message="Only email takes this."))
    if faults:
        raise Invalid.of(faults[:100])
    config = {"transactional": True} | lone.message
    if any(one.to for one in recipients):
        config["to"] = "{{ trigger.to | default: subscriber.email | default: '' }}"
    written: Json = {}
    if len(recipients) == 1:
        lone.check(config)
        config, written = without_finished_text(config)
    version = await shared_version(tx, lone.document("Single messages", config))
    refuse_unsendable(check_program(version.program, await load_world(tx, version.program)))
    return version, [
        Entry(
            ids.get(one.subscriber or ""),
            {"trigger": trigger_context(tx, "manual", one.data, to=one.to, written=written)},
        )
        for one in recipients
    ]
