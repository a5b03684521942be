"""Choices that come from an address, by a link or through a provider, and not from a subscriber."""

from rumbo.consent.opt_outs import Choice, set_consent
from rumbo.consent.suppressions import Suppressed, lift, suppress
from rumbo.db.runtime import Row, Tx
from rumbo.delivery.callbacks import hears
from rumbo.providers.callbacks import AddressConsent, Suppression


async def find_holders(tx: Tx, channel: str, address: str) -> list[int]:
    """The subscribers who have this address."""
    column = "email_key" if channel == "email" else "phone"
    rows = await tx.fetch(
        f"SELECT id FROM subscribers WHERE project_id = current_project() AND {column} = $1"
        " ORDER BY id",
        address.lower(),
    )
    return [id for (id,) in rows]


async def set_address_consent(
    tx: Tx, channel: str, address: str, topic: str | None, subscribed: bool, source: str
) -> None:
    holders = await find_holders(tx, channel, address)
    await set_consent(tx, [Choice(id, channel, topic, subscribed) for id in holders], source)
    if subscribed:
        await lift(tx, [(channel, address)], only="unsubscribed")
    elif not holders:
        await suppress(tx, [Suppressed(channel, address, "unsubscribed")])


@hears(AddressConsent)
async def _follow_choices(tx: Tx, connector: Row, notices: list[AddressConsent]) -> None:
    for notice in notices:
        await set_address_consent(
            tx, connector["channel"], notice.address, None, notice.subscribed, "provider"
        )


@hears(Suppression)
async def _follow_suppressions(tx: Tx, connector: Row, notices: list[Suppression]) -> None:
    channel = connector["channel"]
    for notice in notices:
        if notice.lifted:
            await lift(tx, [(channel, notice.address)], only=notice.reason)
        else:
            await suppress(tx, [Suppressed(channel, notice.address, notice.reason, notice.detail)])
