"""What each subscriber has said no to, by channel and topic. Transactional messages still go."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, get_args

from rumbo.db.runtime import Tx
from rumbo.engine.project import PersonalChannel
from rumbo.hooks import Hook
from rumbo.projects.projects import note_use

CHANNELS: tuple[PersonalChannel, ...] = get_args(PersonalChannel)
# Until a project has an opt-out or a suppression, its sends need not look for any.
IN_USE = "consent"


class Choice(NamedTuple):
    subscriber_id: int
    channel: str | None = None
    """None is every channel."""
    topic: str | None = None
    """None is the whole channel. Opting back in to it keeps the opt-outs from single topics."""
    subscribed: bool = False


consent_changed: Hook[[Tx, Sequence[Choice]], None] = Hook()
"""Gets the choices that changed something, each with its channel."""

_GIVEN = "unnest($1::bigint[], $2::text[], $3::text[]) AS given (subscriber_id, channel, topic)"
_OPT_OUT = f"""
INSERT INTO opt_outs AS o (subscriber_id, channel, topic) SELECT * FROM {_GIVEN}
ON CONFLICT DO NOTHING
RETURNING o.subscriber_id, o.channel, nullif(o.topic, ''), false
"""
_OPT_IN = f"""
DELETE FROM opt_outs o USING {_GIVEN}
WHERE (o.subscriber_id, o.channel, o.topic) = (given.subscriber_id, given.channel, given.topic)
RETURNING o.subscriber_id, o.channel, nullif(o.topic, ''), true
"""


async def set_consent(tx: Tx, choices: Iterable[Choice], source: str) -> None:
    """`source` is kept as proof: `api`, `import`, `one_click`, `preference_page` or `provider`."""
    wanted = {
        (choice.subscriber_id, channel, choice.topic or ""): choice.subscribed
        for choice in choices
        for channel in ([choice.channel] if choice.channel else CHANNELS)
    }
    rows = await tx.write(_OPT_OUT, sorted(key for key, yes in wanted.items() if not yes))
    rows += await tx.write(_OPT_IN, sorted(key for key, yes in wanted.items() if yes))
    if changes := [Choice(*row) for row in rows]:
        await tx.write(
            """
            INSERT INTO consent_changes
                (subscriber_id, channel, topic, subscribed, source, actor, created_at)
            SELECT *, $5, $6, $7 FROM unnest($1::bigint[], $2::text[], $3::text[], $4::bool[])
            """,
            changes,
            *(source, tx.actor.name, tx.now),
        )
        await note_use(tx, [IN_USE])
        await consent_changed(tx, changes)


async def read_opt_outs(tx: Tx, ids: Collection[int]) -> dict[int, set[tuple[str, str | None]]]:
    """Each subscriber's pairs of channel and topic, where no topic is the whole channel."""
    opt_outs = defaultdict(set)
    for subscriber_id, channel, topic in await tx.fetch(
        "SELECT subscriber_id, channel, topic FROM opt_outs WHERE subscriber_id = ANY($1)",
        list(ids),
    ):
        opt_outs[subscriber_id].add((channel, topic or None))
    return opt_outs
