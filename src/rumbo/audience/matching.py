"""Finding the subscriber whom another system's record is about."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from rumbo.audience.phones import country_of
from rumbo.audience.subscribers import find_subscribers
from rumbo.db.runtime import Tx
from rumbo.engine.phones import emails_in, phones_in, spellings

STRANGER = "chat:"
"""Begins the external id of someone who is known only from a chat."""


async def find_by_phone(tx: Tx, phones: Collection[str]) -> dict[str, set[int]]:
    """Everyone who has each number, in any of its spellings."""
    owners = await _owners(tx, "phone", {each for phone in phones for each in spellings(phone)})
    return {phone: {id for each in spellings(phone) for id in owners[each]} for phone in phones}


async def _owners(tx: Tx, column: str, values: set[str]) -> dict[str, set[int]]:
    owners = defaultdict(set)
    for value, id in await tx.write(
        f"SELECT {column}, id FROM subscribers"
        f" WHERE project_id = current_project() AND {column} = ANY($1::text[])",
        [(value,) for value in values],
    ):
        owners[value].add(id)
    return owners


async def match_subscribers(tx: Tx, clues: Sequence[Mapping[str, str]]) -> list[int | None]:
    """By external id, or else by email and phone. Clues that fit several people match nobody."""
    country = country_of(tx.project)
    emails = [emails_in(clue.get("email", "")) for clue in clues]
    phones = [phones_in(clue.get("phone", ""), country) for clue in clues]
    by_id = await find_subscribers(tx, {clue.get("external_id", "") for clue in clues})
    by_email = await _owners(tx, "email_key", set().union(*emails))
    by_phone = await find_by_phone(tx, set().union(*phones))
    # A stranger who has a known subscriber's number is that person, and only awaits merging.
    twins = await tx.write(
        "SELECT id FROM subscribers WHERE id = ANY($1) AND starts_with(external_id, $2)",
        *([(id,) for ids in by_phone.values() if len(ids) > 1 for id in ids], STRANGER),
    )
    by_phone = {phone: ids - {id for (id,) in twins} or ids for phone, ids in by_phone.items()}
    matches = []
    for clue, own_emails, own_phones in zip(clues, emails, phones, strict=True):
        with_email = {id for email in own_emails for id in by_email[email]}
        with_phone = {id for phone in own_phones for id in by_phone[phone]}
        found = with_email & with_phone or with_email | with_phone
        only = found.pop() if len(found) == 1 else None
        matches.append(by_id.get(clue.get("external_id", ""), only))
    return matches
