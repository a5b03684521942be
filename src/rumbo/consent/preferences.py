"""What the owner of an email address may choose on the preference page."""

from collections.abc import Collection
from dataclasses import dataclass

from rumbo.consent.addresses import find_holders
from rumbo.consent.opt_outs import CHANNELS, Choice, read_opt_outs, set_consent
from rumbo.consent.suppressions import lift
from rumbo.db.runtime import Tx


@dataclass(frozen=True, slots=True)
class Topic:
    key: str
    name: str
    description: str | None = None


@dataclass(frozen=True, slots=True)
class Preferences:
    address: str
    holders: list[int]
    """The subscribers who have the address. They share one set of choices."""
    locale: str | None
    channels: list[str]
    topics: dict[str, Topic]
    opt_outs: set[tuple[str, str | None]]

    def gets(self, topic: str | None) -> bool:
        return self.opt_outs.isdisjoint({("email", None), ("email", topic)})


async def load_preferences(tx: Tx, address: str, topic: str | None) -> Preferences:
    """Offers the project's topics and channels, and any other that the person has met."""
    holders = await find_holders(tx, "email", address)
    opt_outs = {pair for own in (await read_opt_outs(tx, holders)).values() for pair in own}
    if await tx.fetchval(
        "SELECT true FROM suppressions WHERE project_id = current_project() AND address = $1"
        " AND channel = 'email' AND reason = 'unsubscribed'",
        address.lower(),
    ):
        opt_outs.add(("email", None))
    rows = await tx.fetch(
        "SELECT key, name, description FROM topics WHERE project_id = current_project() ORDER BY id"
    )
    topics = {row["key"]: Topic(*row) for row in rows}
    for key in sorted(filter(None, {topic, *(key for _, key in opt_outs)})):
        topics.setdefault(key, Topic(key, key))
    served = await tx.fetchval(
        "SELECT ARRAY(SELECT channel FROM connectors WHERE project_id = current_project())"
    )
    in_use = {"email", *served, *(channel for channel, _ in opt_outs)}
    channels: list[str] = [c for c in CHANNELS if c in in_use or tx.project.is_test]
    locale = await tx.fetchval("SELECT min(locale) FROM subscribers WHERE id = ANY($1)", holders)
    return Preferences(address, holders, locale, channels, topics, opt_outs)


def box_name(channel: str, topic: str | None) -> str:
    return f"{channel}/{topic or ''}"


async def save_preferences(
    tx: Tx, preferences: Preferences, shown: Collection[str], ticked: Collection[str]
) -> None:
    """A topic that was added after the page was opened is left as it is."""
    boxes = [
        (channel, topic, box_name(channel, topic) in ticked)
        for channel in preferences.channels
        for topic in (None, *preferences.topics)
        if box_name(channel, topic) in shown
    ]
    choices = [Choice(id, *box) for id in preferences.holders for box in boxes]
    await set_consent(tx, choices, "preference_page")
    if ("email", None, True) in boxes:
        await lift(tx, [("email", preferences.address)], only="unsubscribed")
