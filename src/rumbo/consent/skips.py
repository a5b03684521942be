"""Which messages consent forbids. It is asked just before they leave, so queued ones stop too."""

from collections.abc import Sequence
from typing import NamedTuple

from rumbo.consent.opt_outs import CHANNELS, IN_USE
from rumbo.db.runtime import Tx
from rumbo.delivery.deliveries import Delivery
from rumbo.delivery.gates import gate
from rumbo.delivery.outcomes import Result


class Addressee(NamedTuple):
    subscriber_id: int | None
    channel: str
    address: str | None
    topic: str | None
    transactional: bool


_SUPPRESSED = {
    "bounce": "The address is suppressed: mail to it has bounced.",
    "complaint": "The address is suppressed: its owner reported a message as spam.",
    "stop": "The address is suppressed: its owner opted out with STOP.",
    "manual": "The address is suppressed: it was added to the list by hand.",
    "unsubscribed": "The owner of this address has opted out.",
}
# An opt-out also holds for the address, when it is reached through another subscriber or `to`.
_FIND = """
SELECT NULL::bigint, address, channel, '', reason FROM suppressions
WHERE project_id = current_project() AND address = ANY($2::text[] || $3::text[])
UNION ALL
SELECT s.id, s.address, o.channel, o.topic, NULL
FROM (
    SELECT unnest($1::bigint[]), NULL
    UNION ALL
    SELECT id, email_key FROM subscribers
    WHERE project_id = current_project() AND email_key = ANY($2)
    UNION ALL
    SELECT id, phone FROM subscribers WHERE project_id = current_project() AND phone = ANY($3)
) s (id, address),
LATERAL (SELECT channel, topic FROM opt_outs WHERE subscriber_id = s.id OFFSET 0) o
"""


async def find_skips(tx: Tx, messages: Sequence[Addressee | Delivery]) -> list[str | None]:
    """For each message, the reason not to send it, or None."""
    personal = [message for message in messages if message.channel in CHANNELS]
    if not personal or IN_USE not in tx.project.uses:
        return [None] * len(messages)
    rows = await tx.fetch(
        _FIND,
        [m.subscriber_id for m in personal if not m.transactional],
        [m.address.lower() for m in personal if m.address and m.channel == "email"],
        [m.address for m in personal if m.address and m.channel in ("sms", "whatsapp")],
    )
    if not rows:
        return [None] * len(messages)
    suppressed = {(address, channel): reason for _, address, channel, _, reason in rows if reason}
    opted_out = {
        (address or id, channel, topic) for id, address, channel, topic, _ in rows if id is not None
    }

    def judge(message: Addressee | Delivery) -> str | None:
        address, channel = message.address and message.address.lower(), message.channel
        reason = suppressed.get((address, channel))
        if reason and not (message.transactional and reason == "unsubscribed"):
            return _SUPPRESSED[reason]
        for who in () if message.transactional else (message.subscriber_id, address):
            if (who, channel, "") in opted_out:
                return f"The person has opted out of {channel}."
            if (who, channel, message.topic) in opted_out:
                return f"The person has opted out of the topic '{message.topic}' on {channel}."
        return None

    return list(map(judge, messages))


@gate(30)
async def _is_wanted(tx: Tx, deliveries: Sequence[Delivery]) -> list[Result]:
    reasons = await find_skips(tx, deliveries)
    return [Result(d, "skipped", why) for d, why in zip(deliveries, reasons, strict=True) if why]
