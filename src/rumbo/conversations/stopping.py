"""Consent given in a chat: STOP or BAJA, START or ALTA, and Meta's own marketing switch."""

from collections.abc import Sequence

from rumbo.consent.opt_outs import Choice, read_opt_outs, set_consent
from rumbo.conversations.incoming import Incoming
from rumbo.db.runtime import Tx
from rumbo.engine.scalars import fold

_WORDS = {"stop": "stop", "baja": "stop", "start": "start", "alta": "start"}
_SUBSCRIBES = {"stop": False, "marketing_stop": False, "start": True, "marketing_resume": True}


async def recognise_keywords(tx: Tx, messages: Sequence[Incoming]) -> None:
    """Sets the `kind` of each message that is nothing but one of the words."""
    said = [
        (message, word)
        for message in messages
        if message.kind == "text" and (word := _WORDS.get(fold(message.text).strip(" \n.!¡*\"'")))
    ]
    if not said:
        return
    opt_outs = await read_opt_outs(tx, {message.subscriber_id for message, _ in said})
    for message, word in said:
        own = opt_outs.setdefault(message.subscriber_id, set())
        if word == "stop":
            own.add((message.channel, None))
        # From anyone else, "alta" is an ordinary word.
        if (message.channel, None) in own:
            message.kind = word


async def apply_consent(tx: Tx, messages: Sequence[Incoming]) -> None:
    """The messages are stored. Webhooks come in any order, so the one sent last counts."""
    choosers = {
        (m.subscriber_id, m.connector_id, m.channel) for m in messages if m.kind in _SUBSCRIBES
    }
    rows = await tx.write(
        """
        SELECT subscriber_id, channel, (
            SELECT kind FROM chat_messages m
            WHERE (m.subscriber_id, m.connector_id) = (chat.subscriber_id, chat.connector_id)
              AND kind = ANY($4)
            ORDER BY sent_at DESC, id DESC LIMIT 1
        )
        FROM unnest($1::bigint[], $2::bigint[], $3::text[])
          AS chat (subscriber_id, connector_id, channel)
        """,
        list(choosers),
        list(_SUBSCRIBES),
    )
    choices = [Choice(id, channel, None, _SUBSCRIBES[kind]) for id, channel, kind in rows]
    await set_consent(tx, choices, "provider")
