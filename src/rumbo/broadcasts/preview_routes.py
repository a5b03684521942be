from dataclasses import replace
from typing import Any

from pydantic import Field

from rumbo.audience.routes import Reading, subscriber_id
from rumbo.audience.subscribers import blank_subscriber, load_subscribers
from rumbo.broadcasts.documents import LoneMessage
from rumbo.consent.unsubscribe_links import add_link
from rumbo.engine.messages import CAPTURE, Route, Send
from rumbo.engine.model import Name, example
from rumbo.engine.program import compile_document
from rumbo.engine.run import ActionFailed, Run, Turn
from rumbo.engine.templates import RenderError
from rumbo.errors import Invalid
from rumbo.runs.entry import trigger_context
from rumbo.templates.preview_routes import fill_gaps
from rumbo.web.paging import Answer
from rumbo.web.routing import api_router
from rumbo.workflows.versions import load_world

router = api_router("Messages")

# They say where a message goes, and not what it looks like.
_UNSEEN = ("connector", "to", "data")
_ANY_DEVICE = {"token": "example", "platform": "ios", "kind": "token"}


class MessageToPreview(LoneMessage):
    model_config = example({"channel": "push", "message": {"title": "Hi {{ subscriber.name }}"}})

    subscriber: Name | None = None
    data: dict[str, Any] = Field(default_factory=dict)


class PreviewedMessage(Answer):
    message: dict[str, str]
    missing: list[str]
    """Values shown as [their.name], for lack of one. A real message would fail on them."""


@router.post("/messages/preview")
async def preview_message(tx: Reading, asked: MessageToPreview) -> PreviewedMessage:
    """Writes an email, push or SMS for one subscriber, or for nobody, and sends nothing."""
    config = {name: value for name, value in asked.message.items() if name not in _UNSEEN}
    asked.check(config)
    program, _ = compile_document(asked.document("Preview", config))
    assert program
    world = await load_world(tx, program)
    world = replace(world, catalog=world.catalog | {"connector": {CAPTURE: Route(0, "", "any")}})
    person = blank_subscriber("example")
    if asked.subscriber:
        id = await subscriber_id(tx, asked.subscriber)
        person = (await load_subscribers(tx, [id], program.paths))[id]
    context = {
        "subscriber": person | {"devices": [_ANY_DEVICE]},
        "trigger": trigger_context(tx, "manual", asked.data),
    }
    turn = Turn(world, 0, Run(0, 0, None), context)
    try:
        program.nodes[0].action.run(turn)
        [send] = turn.effects
        assert isinstance(send, Send) and send.content and send.values is not None
        missing = fill_gaps(send.values, send.content)
        parts = send.content.render(send.values, tx.now, turn.zone)
    except (ActionFailed, RenderError) as error:
        raise Invalid.at("message", str(error)) from None
    if asked.channel == "email" and not send.transactional:
        add_link(parts, "#", send.locale or tx.project.settings.language)
    return PreviewedMessage(message=parts, missing=missing)
