"""Where a contact's message goes: to the run that it answers, or else to the triggers."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest

from rumbo.audience.subscribers import load_subscribers
from rumbo.conversations.chats import Chats, store_messages
from rumbo.conversations.incoming import Incoming, intercepted
from rumbo.conversations.senders import identify
from rumbo.conversations.stopping import apply_consent, recognise_keywords
from rumbo.conversations.waiting import (
    Talk,
    advance_now,
    answered_by,
    end_conversation,
    id_known_to_runs,
    is_about_to_listen,
    lock_talks,
)
from rumbo.crm.standings import load_standings
from rumbo.db.runtime import Tx
from rumbo.engine.calendar import rfc3339
from rumbo.engine.model import Json
from rumbo.engine.run import Signal
from rumbo.runs.entry import Entry, trigger_context
from rumbo.runs.triggering import find_listeners


async def take_in(tx: Tx, messages: Sequence[Incoming]) -> set[Incoming]:
    """Returns those that must wait a moment, for the outcome of a message that they may answer."""
    taken = {message for some in await intercepted(tx, messages) for message in some}
    messages = sorted((m for m in messages if m not in taken), key=lambda m: m.sent_at)
    if not messages:
        return set()
    await identify(tx, messages)
    await recognise_keywords(tx, messages)
    talks = await lock_talks(tx, {message.subscriber_id for message in messages})
    early = {message for message in messages if is_about_to_listen(talks[message.subscriber_id])}
    messages = [message for message in messages if message not in early]
    chats = await store_messages(tx, messages)
    await apply_consent(tx, messages)

    by_sender = defaultdict(list)
    for message in messages:
        if message.kind == "stop" or not message.is_aside:
            by_sender[message.subscriber_id].append(message)
    # One message of each contact at a time, so that each finds the runs as the last left them.
    for position, padded in enumerate(zip_longest(*by_sender.values())):
        current = list(filter(None, padded))
        if position:
            talks = await lock_talks(tx, [message.subscriber_id for message in current])
        await _route(tx, current, chats, talks)
    return early


async def _route(
    tx: Tx, messages: Sequence[Incoming], chats: Chats, talks: dict[int, list[Talk]]
) -> None:
    answered, replies, fresh = [], {}, []
    for message in messages:
        chat, reply = chats[message.subscriber_id, message.connector_id], _as_reply(message)
        theirs = talks[message.subscriber_id]
        reply["replying_to"] = await id_known_to_runs(tx, theirs, message.replying_to)
        is_first, chat.is_new = chat.is_new, False
        # What is typed in a chat that a member has taken over is for that member.
        may_answer = message.button_id or not chat.is_taken
        if message.kind == "stop":
            await end_conversation(tx, message.subscriber_id, message.connector_id)
        elif may_answer and (talk := answered_by(theirs, reply)):
            answered.append(talk)
            replies[talk.run["id"]] = Signal("reply", talk.run["sequence"], reply)
        elif not chat.is_taken:
            fresh.append(
                (message, {"is_first_message": is_first, "external_chat_id": str(chat.id)})
            )
    await advance_now(tx, answered, replies)
    if fresh:
        await _start_workflows(tx, fresh)


def _about(message: Incoming) -> Json:
    return {
        "sender_identifier": message.address,
        "channel_type_code": message.channel,
        "entity_channel_account_id": message.connector_id,
        "message_id": message.message_id,
        "button_id": message.button_id,
        "received_at": rfc3339(message.received_at),
    }


def _as_reply(message: Incoming) -> Json:
    more = {"replying_to": message.replying_to, "sent_at": rfc3339(message.sent_at)}
    return {**_about(message), "text": message.text, **more}


async def _start_workflows(tx: Tx, fresh: list[tuple[Incoming, Json]]) -> None:
    listeners = await find_listeners(tx, "message.inbound", ["message"])
    if not listeners:
        return
    ids = [message.subscriber_id for message, _ in fresh]
    standings = await load_standings(tx, ids)
    nameless = await load_subscribers(tx, [m.subscriber_id for m, _ in fresh if not m.name])
    triggers = []
    for message, of_chat in fresh:
        id, standing = message.subscriber_id, standings[message.subscriber_id]
        fields = {
            "sender_name": message.name or nameless[id]["name"] or message.address,
            "message_text": message.text,
            "message_type": message.kind,
            "connector": message.connector,
            "contact_id": id,
            "lead_id": id if standing.is_lead else None,
            "group_id": standing.group_id,
        }
        trigger = trigger_context(tx, "message.inbound", {}, **_about(message), **of_chat, **fields)
        triggers.append((id, trigger))
    for listener in listeners:
        await listener.enter(tx, [Entry(id, {"trigger": trigger}) for id, trigger in triggers])
    # Takes the new runs to their first wait at once.
    await lock_talks(tx, ids)
