"""Choices that come from an address, by a link or through a provider, and not from a subscriber."""

from rumbo.consent.opt_outs import Choice, set_consent
from rumbo.consent.suppressions import Suppressed, lift, suppress
from rumbo.db.runtime import Row, Tx
from rumbo.delivery.callbacks import hears
from rumbo.engine.phones import spellings
from rumbo.providers.callbacks import AddressConsent, Suppression


def _spellings(channel: str, address: str) -> list[str]:
    """A carrier may write a number with a digit that its owner leaves out, or the other way."""
    return [address.lower()] if channel == "email" else spellings(address)


async def _holders(tx: Tx, channel: str, address: str) -> list[Row]:
    column = "email_key" if channel == "email" else "phone"
    return await tx.fetch(
        f"SELECT id, {column} AS address FROM subscribers"
        f" WHERE project_id = current_project() AND {column} = ANY($1) ORDER BY id",
        _spellings(channel, address),
    )


async def find_holders(tx: Tx, channel: str, address: str) -> list[int]:
    """The subscribers who have this address."""
    return [row["id"] for row in await _holders(tx, channel, address)]


async def set_address_consent(
    tx: Tx, channel: str, address: str, topic: str | None, subscribed: bool, source: str
) -> None:
    holders = await find_holders(tx, channel, address)
    await set_consent(tx, [Choice(id, channel, topic, subscribed) for id in holders], source)
    if subscribed:
        await lift(tx, [(channel, one) for one in _spellings(channel, address)], "unsubscribed")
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
            every = _spellings(channel, notice.address)
            await lift(tx, [(channel, address) for address in every], only=notice.reason)
        else:
            held = {row["address"] for row in await _holders(tx, channel, notice.address)}
            await suppress(
                tx,
                [
                    Suppressed(channel, address, notice.reason, notice.detail)
                    for address in held or [notice.address]
                ],
            )
