"""Which subscriber wrote: by WhatsApp's user id, and by phone in any of its spellings."""

import secrets
from collections.abc import Mapping, Sequence
from functools import partial

from rumbo.audience.matching import STRANGER, find_by_phone
from rumbo.audience.merging import merge_subscribers
from rumbo.audience.subscribers import (
    find_subscribers,
    load_subscribers,
    save_subscribers,
    store_changes,
    subscribers_changed,
)
from rumbo.conversations.incoming import Incoming
from rumbo.crm.standings import Standing, save_standings
from rumbo.db.runtime import Tx
from rumbo.delivery.outcomes import Result, deliveries_finished
from rumbo.engine.model import Json
from rumbo.engine.phones import spellings
from rumbo.engine.subscriber import SubscriberChanged
from rumbo.providers.base import Sent


def _aliases(message: Incoming) -> list[str]:
    """The phone comes first, in today's spelling."""
    phones = [spellings(phone)[0] for phone in (message.phone, message.new_phone) if phone]
    return [*phones, *filter(None, (message.user_id, message.new_user_id))]


async def identify(tx: Tx, messages: Sequence[Incoming]) -> None:
    """Sets each message's `subscriber_id`. A new sender becomes a lead."""
    names = {alias for message in messages for alias in _aliases(message)}
    owners = await find_by_phone(tx, [name for name in names if name.startswith("+")])
    has_owner = {phone for phone, ids in owners.items() if ids}
    rows = await tx.fetch(
        "SELECT alias, subscriber_id FROM chat_aliases"
        " WHERE project_id = current_project() AND alias = ANY($1)",
        list(names),
    )
    stored = {row["alias"]: row["subscriber_id"] for row in rows}
    for alias, id in stored.items():
        owners.setdefault(alias, set()).add(id)
    await _add_strangers(tx, messages, owners)

    merged: dict[int, int] = {}
    for message in messages:
        aliases = _aliases(message)
        ids = {merged.get(id, id) for alias in aliases for id in owners.get(alias, ())}
        message.subscriber_id = ids.pop() if len(ids) == 1 else await _choose(tx, ids, merged)
        owners.update({name: {message.subscriber_id} for name in aliases if not owners.get(name)})
    for message in messages:
        message.subscriber_id = merged.get(message.subscriber_id, message.subscriber_id)

    learnt = {name: m for m in messages for name in _aliases(m) if name not in has_owner}
    learnt = {name: m for name, m in learnt.items() if stored.get(name) != m.subscriber_id}
    left_over = await _learn_phones(tx, {n: m for n, m in learnt.items() if n.startswith("+")})
    await _save_aliases(
        tx, {n: m.subscriber_id for n, m in learnt.items() if n in left_over or n[0] != "+"}
    )


async def _add_strangers(tx: Tx, messages: Sequence[Incoming], owners: dict[str, set[int]]) -> None:
    known = {alias for alias, ids in owners.items() if ids}
    strangers = {}
    for message in messages:
        aliases = _aliases(message)
        if known.isdisjoint(aliases):
            strangers[aliases[0]] = message
        known.update(aliases)
    if not strangers:
        return
    # Whoever had this number before keeps the external id that was made from it.
    taken = await find_subscribers(tx, [STRANGER + alias for alias in strangers])
    names = {
        alias: f"{name}-{secrets.token_hex(3)}" if (name := STRANGER + alias) in taken else name
        for alias in strangers
    }
    ids = await save_subscribers(
        tx, [(names[alias], partial(_introduce, m)) for alias, m in strangers.items()]
    )
    owners.update({alias: {ids[name]} for alias, name in names.items()})
    await save_standings(tx, {id: Standing(is_lead=True) for id in ids.values()})


def _introduce(message: Incoming, subscriber: Json) -> Json:
    phone = message.phone and spellings(message.phone)[0]
    return {**subscriber, "name": message.name, "phone": phone}


async def _choose(tx: Tx, ids: set[int], merged: dict[int, int]) -> int:
    """Of several, the known one who was last written to. Strangers among them were that person."""
    first, *others = await tx.fetch(
        """
        SELECT id, starts_with(external_id, $2) AS is_stranger FROM subscribers s WHERE id = ANY($1)
        ORDER BY 2, (SELECT max(id) FROM deliveries
                     WHERE subscriber_id = s.id AND channel IN ('whatsapp', 'sms')) DESC NULLS LAST,
                 id
        """,
        *(list(ids), STRANGER),
    )
    chosen: int = first["id"]
    for id, is_stranger in others:
        if is_stranger:
            await merge_subscribers(tx, id, chosen)
            merged.update({old: chosen for old, new in merged.items() if new == id} | {id: chosen})
    return chosen


async def _learn_phones(tx: Tx, phones: dict[str, Incoming]) -> set[str]:
    """Fills in a missing number, or follows a changed one. Returns those that nobody holds."""
    subscribers = await load_subscribers(tx, {m.subscriber_id for m in phones.values()}, lock=True)
    changes = {}
    for phone, message in phones.items():
        before = subscribers[message.subscriber_id]
        has_moved = message.new_phone and phone == spellings(message.new_phone)[0]
        if has_moved or not before["phone"]:
            changes[message.subscriber_id] = SubscriberChanged(before, {**before, "phone": phone})
    # WhatsApp itself says that they are the same person, so their user ids still hold.
    user_ids = await tx.write(
        "SELECT alias, subscriber_id FROM chat_aliases"
        " WHERE subscriber_id = ANY($1) AND NOT starts_with(alias, '+')",
        [(id,) for id in changes],
    )
    await store_changes(tx, changes)
    await _save_aliases(tx, {row["alias"]: row["subscriber_id"] for row in user_ids})
    held = subscribers | {id: change.after for id, change in changes.items()}
    return phones.keys() - {subscriber["phone"] for subscriber in held.values()}


async def _save_aliases(tx: Tx, aliases: dict[str, int]) -> None:
    await tx.write(
        """
        INSERT INTO chat_aliases (alias, subscriber_id)
        SELECT * FROM unnest($1::text[], $2::bigint[])
        ON CONFLICT (project_id, alias) DO UPDATE SET subscriber_id = excluded.subscriber_id
        """,
        sorted(aliases.items()),
    )


@subscribers_changed.listen
async def _forget_the_old_number(tx: Tx, changes: Mapping[int, SubscriberChanged]) -> None:
    """It may have been a wrong one, whose owner must not go on being taken for the subscriber."""
    await tx.write(
        "DELETE FROM chat_aliases WHERE subscriber_id = ANY($1)",
        [
            (id,)
            for id, change in changes.items()
            if change.before and (old := change.before["phone"])
            if old != change.after["phone"] and change.after["phone"] not in spellings(old)
        ],
    )


@deliveries_finished.listen
async def _learn_from_sends(tx: Tx, results: Sequence[Result]) -> None:
    """WhatsApp may know someone by another number than the one that reached them."""
    aliases = {}
    for result in results:
        delivery, answer = result.delivery, result.answer
        if delivery.channel == "whatsapp" and delivery.subscriber_id and type(answer) is Sent:
            phone = (answer.result or {}).get("phone")
            if phone and delivery.address not in spellings(phone):
                aliases[spellings(phone)[0]] = delivery.subscriber_id
    await _save_aliases(tx, aliases)
