from collections.abc import Sequence

from rumbo.audience.devices import REACHABLE, drop_devices
from rumbo.db.runtime import Tx
from rumbo.delivery.deliveries import Delivery
from rumbo.delivery.gates import gate
from rumbo.delivery.outcomes import Result, deliveries_finished
from rumbo.providers.base import Rejected


@gate(40)
async def _device_is_still_theirs(tx: Tx, deliveries: Sequence[Delivery]) -> list[Result]:
    """Someone else may be holding the phone by the time a queued push leaves."""
    pushes = [delivery for delivery in deliveries if delivery.channel == "push"]
    if not pushes:
        return []
    rows = await tx.fetch(
        f"SELECT subscriber_id, token FROM devices d WHERE subscriber_id = ANY($1) AND {REACHABLE}",
        [push.subscriber_id for push in pushes],
    )
    owned = set(map(tuple, rows))
    return [
        Result(push, "skipped", "The device is no longer this person's.")
        for push in pushes
        if (push.subscriber_id, push.address) not in owned
    ]


@deliveries_finished.listen
async def _drop_dead_tokens(tx: Tx, results: Sequence[Result]) -> None:
    dead = [
        str(result.delivery.address)
        for result in results
        if type(result.answer) is Rejected
        and result.answer.dead_address
        and result.delivery.channel == "push"
    ]
    await drop_devices(tx, dead)
