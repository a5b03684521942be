"""Keeping what contacts write. A chat is one subscriber on one connector."""

from collections.abc import Sequence
from dataclasses import dataclass

from rumbo.conversations.incoming import Incoming
from rumbo.db.runtime import Tx


@dataclass(slots=True)
class Chat:
    id: int
    is_taken: bool
    is_new: bool
    """The contact had not written in it before."""


Chats = dict[tuple[int, int], Chat]
"""By subscriber and connector."""

_COLUMNS = (
    "subscriber_id, connector_id, kind, text, button_id, media_id, provider_id,"
    " sent_at, received_at"
)
_STORE = f"""
WITH new AS (
    SELECT nextval('chat_messages_id_seq') AS id, *
    FROM unnest($1::bigint[], $2::bigint[], $3::text[], $4::text[], $5::text[], $6::text[],
                $7::text[], $8::timestamptz[], $9::timestamptz[], $10::text[], $11::text[],
                $12::bool[])
      AS new ({_COLUMNS}, channel, address, speaks)
), stored AS (
    INSERT INTO chat_messages (id, {_COLUMNS}) SELECT id, {_COLUMNS} FROM new
)
INSERT INTO chats AS c
    (subscriber_id, connector_id, channel, address, heard_at, last_message_id, unread)
SELECT subscriber_id, connector_id, max(channel), (array_agg(address ORDER BY id DESC))[1],
       max(sent_at) FILTER (WHERE speaks), max(id), count(*) FILTER (WHERE speaks)
FROM new GROUP BY 1, 2 ORDER BY 1, 2
ON CONFLICT (subscriber_id, connector_id) DO UPDATE
SET address = excluded.address, heard_at = greatest(c.heard_at, excluded.heard_at),
    last_message_id = excluded.last_message_id, unread = c.unread + excluded.unread
RETURNING subscriber_id, connector_id, id, taken_by IS NOT NULL,
          (SELECT heard_at FROM chats before WHERE before.id = c.id) IS NULL
"""


async def store_messages(tx: Tx, messages: Sequence[Incoming]) -> Chats:
    rows = await tx.write(
        _STORE,
        [
            (
                *(m.subscriber_id, m.connector_id, m.kind, m.text, m.button_id, m.media_id),
                *(m.message_id, m.sent_at, m.received_at, m.channel, m.address),
                not m.is_aside or m.kind in ("stop", "start"),
            )
            for m in messages
        ],
    )
    return {(row[0], row[1]): Chat(*row[2:]) for row in rows}
