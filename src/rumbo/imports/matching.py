"""Which subscriber each row is about: by external id, then by email, then by phone."""

from collections import defaultdict
from collections.abc import Sequence

from rumbo.audience.merging import add_aliases
from rumbo.audience.subscribers import find_subscribers
from rumbo.db.runtime import Tx
from rumbo.imports.rows import Person

_BY_ADDRESS = """
SELECT external_id, email_key, phone FROM subscribers
WHERE project_id = current_project() AND email_key = ANY($1)
UNION
SELECT external_id, email_key, phone FROM subscribers
WHERE project_id = current_project() AND phone = ANY($2)
"""
_NAMED_BY_ADDRESS = """
SELECT external_id, id, email_key FROM subscribers
WHERE project_id = current_project() AND external_id = ANY($1)
  AND external_id IN (email_key, phone)
ORDER BY id FOR UPDATE
"""
_LONGEST_ID = 200


def _addresses(person: Person) -> tuple[str | None, str | None]:
    email = person.fields.get("email")
    return email and email.lower(), person.fields.get("phone")


async def match(tx: Tx, people: Sequence[Person]) -> list[list[str]]:
    """For each row, the external ids that it may mean. A new person's is their address.

    Rows with different external ids are different people, even if they share an address.
    """
    await _adopt_ids(tx, [p for p in people if "external_id" in p.fields and not p.problem])
    unnamed = [_addresses(person) for person in people if "external_id" not in person.fields]
    if not unnamed:
        return [[person.fields["external_id"]] for person in people]
    book = _AddressBook()
    for row in await tx.write(_BY_ADDRESS, unnamed):
        book.note(*row)
    matches = []
    for person in people:
        email, phone = _addresses(person)
        own = person.fields.get("external_id")
        found = [own] if own else book.find(email, phone)
        if len(found) > 1:
            names = ", ".join(found[:3])
            problem = f"Several subscribers have this address ({names}). Add an external id."
        elif not found:
            problem = "It has no external id, email or phone."
        elif len(found[0]) > _LONGEST_ID:
            problem = "Its email is too long to serve as an id. Add an external id."
        else:
            problem = None
        person.problem = person.problem or problem
        if not person.problem:
            book.note(found[0], email, phone)
        matches.append(found)
    return matches


class _AddressBook:
    """Who has which address, as earlier rows have left it."""

    def __init__(self) -> None:
        self._owners: dict[str | None, set[str]] = defaultdict(set)
        self._addresses: dict[str, tuple[str | None, str | None]] = {}

    def note(self, external_id: str, email: str | None, phone: str | None) -> None:
        earlier = self._addresses.get(external_id, (None, None))
        self._addresses[external_id] = (email or earlier[0], phone or earlier[1])
        for address in filter(None, earlier):
            self._owners[address].discard(external_id)
        for address in filter(None, self._addresses[external_id]):
            self._owners[address].add(external_id)

    def find(self, email: str | None, phone: str | None) -> list[str]:
        by_email, by_phone = self._owners[email], self._owners[phone]
        if by_email:
            return sorted(by_email & by_phone or by_email)
        # A household shares a phone: someone there with another email is another person.
        found = sorted(owner for owner in by_phone if not (email and self._addresses[owner][0]))
        return found or list(filter(None, [email or phone]))


async def _adopt_ids(tx: Tx, people: Sequence[Person]) -> None:
    """Someone known only by an address takes the id that a row gives with that address."""
    addresses = [address for person in people for address in _addresses(person) if address]
    rows = await tx.fetch(_NAMED_BY_ADDRESS, addresses) if addresses else []
    if not rows:
        return
    waiting = {row["external_id"]: row for row in rows}
    taken = set(await find_subscribers(tx, {person.fields["external_id"] for person in people}))
    renamed, aliases = [], []
    for person in people:
        own, (email, phone) = person.fields["external_id"], _addresses(person)
        row = waiting.get(email) or waiting.get(phone)
        if row and own not in taken and (not email or row["email_key"] in (None, email)):
            renamed.append((own, row["id"]))
            aliases.append((row["external_id"], row["id"]))
            del waiting[row["external_id"]]
        taken.add(own)
    await tx.write(
        "UPDATE subscribers s SET external_id = new.external_id"
        " FROM unnest($1::text[], $2::bigint[]) AS new (external_id, id) WHERE s.id = new.id",
        renamed,
    )
    await add_aliases(tx, aliases)
