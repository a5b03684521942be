"""The gates of quiet hours and frequency caps. Projects that set neither make no query here."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

from rumbo.db.runtime import Tx
from rumbo.delivery.deliveries import Delivery
from rumbo.delivery.gates import gate
from rumbo.delivery.outcomes import Result
from rumbo.engine.pacing import HELD, PERSONAL_CHANNELS, is_paced, over_cap, quiet_until

# When each of a person's paced messages left, by channel and `_message`.
History = dict[int, dict[str, dict[object, datetime]]]

# A delivery that another worker has leased has passed its gates, and counts as sent.
_RECENT = """
SELECT d.subscriber_id, d.channel, coalesce(d.finished_at, $5), d.id, d.run_id, d.created_at
FROM deliveries d
WHERE d.subscriber_id = ANY($1) AND d.channel = ANY($2) AND NOT d.transactional
  AND (d.status IN ('sent', 'delivered', 'read') AND d.finished_at > $3
       OR d.status IN ('pending', 'failed') AND d.lease_id IS NOT NULL AND d.id <> ALL($4))
  AND (d.channel <> 'email'
       OR lower(d.address) = (SELECT email_key FROM subscribers WHERE id = d.subscriber_id))
"""


async def recent_sends(tx: Tx, ids: Collection[int], but: Collection[int] = ()) -> History:
    """As far back as the project's caps look."""
    history: History = defaultdict(lambda: defaultdict(dict))
    if caps := tx.project.settings.frequency_caps:
        channels, since = [cap.channel for cap in caps], tx.now - max(cap.length for cap in caps)
        for id, channel, at, *origin in await tx.fetch(_RECENT, ids, channels, since, but, tx.now):
            history[id][channel][_message(channel, *origin)] = at
    return history


def _message(channel: str, delivery_id: int, run_id: int | None, created_at: datetime) -> object:
    """A push is one message, however many devices it goes to."""
    return (run_id, created_at) if channel == "push" else delivery_id


@gate(60)
async def _keep_quiet_hours(tx: Tx, deliveries: Sequence[Delivery]) -> list[Result]:
    if not tx.project.settings.quiet_hours or not (marketing := _marketing(deliveries)):
        return []
    rows = await tx.fetch(
        "SELECT id, email, timezone FROM subscribers WHERE id = ANY($1)",
        [delivery.subscriber_id for delivery in marketing],
    )
    people = {id: (email, zone) for id, email, zone in rows}
    channels, zones = {d.channel for d in marketing}, {zone for _, zone in people.values()}
    ends = {(c, z): quiet_until(tx.project, c, z, tx.now) for c in channels for z in zones}
    held = []
    for delivery in marketing:
        if person := people.get(delivery.subscriber_id):
            email, zone = person
            if (until := ends[delivery.channel, zone]) and is_paced(delivery, email):
                held.append(Result(delivery, None, HELD, until))
    return held


@gate(70)
async def _keep_frequency_caps(tx: Tx, deliveries: Sequence[Delivery]) -> list[Result]:
    channels = {cap.channel for cap in tx.project.settings.frequency_caps}
    if not channels or not (capped := [d for d in _marketing(deliveries) if d.channel in channels]):
        return []
    # Whoever holds a person's lock counts their messages. Waiting for it here could deadlock.
    ids = {delivery.subscriber_id for delivery in capped}
    rows = await tx.fetch(
        "SELECT id, email FROM subscribers WHERE id = ANY($1) FOR NO KEY UPDATE SKIP LOCKED", ids
    )
    emails = {row["id"]: row["email"] for row in rows}
    busy = await tx.fetchval(
        "SELECT ARRAY(SELECT id FROM subscribers WHERE id = ANY($1))", ids - emails.keys()
    )
    history = await recent_sends(tx, emails.keys(), but=[delivery.id for delivery in capped])
    results = []
    for delivery in capped:
        person = delivery.subscriber_id or 0
        if person in busy:
            results.append(Result(delivery, None, due_at=tx.now))
        elif is_paced(delivery, emails.get(person)):
            sent = history[person][delivery.channel]
            message = _message(delivery.channel, delivery.id, delivery.run_id, delivery.created_at)
            if message in sent:
                continue
            if reason := over_cap(tx.project, delivery.channel, sent.values(), tx.now):
                results.append(Result(delivery, "skipped", reason))
            else:
                sent[message] = tx.now
    return results


def _marketing(deliveries: Sequence[Delivery]) -> list[Delivery]:
    return [
        delivery
        for delivery in deliveries
        if delivery.subscriber_id
        and not delivery.transactional
        and delivery.channel in PERSONAL_CHANNELS
    ]
