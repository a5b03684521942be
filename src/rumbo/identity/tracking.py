"""Applying a batch of Segment calls. One that is refused never costs the others."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from rumbo.audience.events import Event, record_events
from rumbo.audience.merging import add_aliases, merge_subscribers
from rumbo.audience.phones import country_of
from rumbo.audience.profiles import Profile
from rumbo.audience.subscribers import Edit, ensure_subscribers, find_subscribers, save_subscribers
from rumbo.audience.trust import known_among, mark_known, needs_token
from rumbo.db.runtime import Tx
from rumbo.engine.model import Json
from rumbo.engine.plans import BeyondPlan
from rumbo.errors import Conflict, Fault, Forbidden, Invalid, Refusal
from rumbo.identity.calls import Call, clock_error, event_of, profile_of, read_call
from rumbo.web.callers import Caller
from rumbo.work.sweep import expire_rows

expire_rows("seen_messages", after=timedelta(days=2))


@dataclass(slots=True)
class Item:
    call: Call
    event: Event | None = None
    profile: Profile | None = None
    faults: list[Fault] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Sender:
    caller: Caller
    signed_in: str | None
    """For a public key, the external id that its token vouches for."""


async def track(
    tx: Tx, sender: Sender, batch: Sequence[Any], sent_at: datetime | None
) -> list[list[Fault]]:
    """What was wrong with each call."""
    correction, country = clock_error(sent_at, tx.now), country_of(tx.project)
    faults: list[list[Fault]] = [[] for _ in batch]
    items = []
    for given, own_faults in zip(batch, faults, strict=True):
        try:
            call = read_call(given)
            item = Item(call, event_of(call, correction), faults=own_faults)
            if call.type == "identify":
                item.profile, own_faults[:] = profile_of(call, country)
            _check_permitted(sender, item)
        except Refusal as refusal:
            own_faults += refusal.faults or [Fault(path="", message=refusal.detail)]
        else:
            if call.type != "group":
                items.append(item)
    await (_store_within_plan if tx.project.plan else _store)(tx, sender, items)
    return faults


async def _store(tx: Tx, sender: Sender, items: list[Item]) -> None:
    if sender.caller.public:
        items = await _without_impostors(tx, sender, items)
    await _apply(tx, await _unseen(tx, items), trusted=not sender.caller.public)


async def _store_within_plan(tx: Tx, sender: Sender, items: list[Item]) -> None:
    """A plan with no room for new people still takes the calls about those that it has."""
    await tx.execute("SAVEPOINT tracking")
    try:
        await _store(tx, sender, items)
    except BeyondPlan as refusal:
        await tx.execute("ROLLBACK TO SAVEPOINT tracking")
        known = await find_subscribers(tx, {item.call.subject for item in items})
        for item in items:
            if item.call.subject not in known:
                item.faults.append(Fault(path="", message=refusal.detail))
        await _store(tx, sender, [item for item in items if item.call.subject in known])


def _check_permitted(sender: Sender, item: Item) -> None:
    call = item.call
    if (item.profile or call.former_id) and "subscribers:write" not in sender.caller.permissions:
        raise Forbidden("This needs the scope subscribers:write.")
    if sender.caller.public and call.subject != sender.signed_in:
        if call.user_id:
            raise needs_token("send a userId")
        if item.profile and item.profile.sets_an_address:
            raise needs_token("set an email or a phone")


async def _without_impostors(tx: Tx, sender: Sender, items: list[Item]) -> list[Item]:
    known = await known_among(tx, {item.call.subject for item in items} - {sender.signed_in or ""})
    for item in items:
        if item.call.subject in known:
            refusal = needs_token(f"act as '{item.call.subject}'")
            item.faults.append(Fault(path="anonymousId", message=refusal.detail))
    return [item for item in items if item.call.subject not in known]


async def _unseen(tx: Tx, items: list[Item]) -> list[Item]:
    """A twin that arrives at the same moment waits here until this transaction has ended."""
    digests = [
        hashlib.blake2b(message_id.encode(), digest_size=16).digest()
        if (message_id := one.call.message_id)
        else b""
        for one in items
    ]
    rows = await tx.write(
        "INSERT INTO seen_messages (digest) SELECT unnest($1::bytea[])"
        " ON CONFLICT DO NOTHING RETURNING digest",
        [(digest,) for digest in sorted(set(digests)) if digest],
    )
    new, unseen = {digest for (digest,) in rows}, []
    for item, digest in zip(items, digests, strict=True):
        if not digest or digest in new:
            new.discard(digest)
            unseen.append(item)
    return unseen


async def _apply(tx: Tx, items: list[Item], trusted: bool) -> None:
    """Traits, then merges, then events: a journey that an event starts sees the whole person."""
    users = {item.call.user_id for item in items if item.call.user_id}
    if visitors := {item.call.subject for item in items} - users:
        await ensure_subscribers(tx, visitors, anonymous=True)
    if edits := [(item.call.subject, _edit(item, item.profile)) for item in items if item.profile]:
        await save_subscribers(tx, edits)
    if users:
        ids = await ensure_subscribers(tx, users)
        await mark_known(tx, ids.values())
        await _link(tx, [item for item in items if item.call.former_id], ids, trusted)
    if events := [item.event for item in items if item.event]:
        await record_events(tx, events)


def _edit(item: Item, profile: Profile) -> Edit:
    def edit(subscriber: Json) -> Json:
        try:
            return profile.applied_to(subscriber)
        except Invalid as refusal:
            item.faults.append(Fault(path="traits", message=refusal.faults[0].message))
            return subscriber

    return edit


async def _link(tx: Tx, items: list[Item], user_ids: dict[str, int], trusted: bool) -> None:
    """An id that already leads to someone stays theirs: two people may share a browser."""
    if not items:
        return
    found = await find_subscribers(tx, {item.call.former_id or "" for item in items})
    # An anonymousId often comes from a cookie, so it cannot take over someone with an address.
    rows = await tx.fetch(
        "SELECT external_id, anonymous OR ($2 AND email IS NULL AND phone IS NULL)"
        " FROM subscribers WHERE id = ANY($1)",
        *(list(found.values()), trusted),
    )
    is_visitor = {row[0]: row[1] for row in rows}
    new: dict[str, str] = {}
    for item in items:
        former, user = item.call.former_id or "", item.call.subject
        if former not in found:
            new.setdefault(former, user)
        elif is_visitor.get(former) or (trusted and item.call.previous_id and former in is_visitor):
            try:
                await merge_subscribers(tx, found[former], user_ids[user])
            except Conflict as refusal:
                item.faults.append(Fault(path="", message=refusal.detail))
            del is_visitor[former]
            if former in user_ids:
                user_ids |= await find_subscribers(tx, user_ids)
        elif found[former] != user_ids[user] and item.call.previous_id:
            item.faults.append(Fault(path="previousId", message="It belongs to someone else."))
    await add_aliases(tx, [(former, user_ids[user]) for former, user in sorted(new.items())])
