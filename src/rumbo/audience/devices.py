"""The phones and browsers on which subscribers receive push messages."""

from collections.abc import Collection
from typing import Literal

from pydantic import Field

from rumbo.audience.subscribers import Subscribers, subscriber_part
from rumbo.db.runtime import Tx
from rumbo.engine.model import Model, example
from rumbo.engine.paths import Parts

MAX_DEVICES = 50

# Anyone can register a device under an id that nobody has yet. If a real customer gets that id
# later, the stranger's device must not get their messages.
REACHABLE = "(d.vouched OR (SELECT anonymous FROM subscribers WHERE id = d.subscriber_id))"


class Device(Model):
    model_config = example({"token": "cXk3v:APA91bH", "platform": "android"})

    token: str = Field(pattern=r"^[!-~]+$", max_length=2_000)
    platform: Literal["ios", "android", "web"]
    kind: Literal["token", "fid"] = "token"
    """Whether `token` is an FCM registration token or a Firebase installation id."""


async def register_device(tx: Tx, subscriber_id: int, device: Device, vouched: bool) -> None:
    """A device belongs to whoever registered it last. Past the limit, the stalest is dropped."""
    await tx.execute(
        """
        INSERT INTO devices AS d (subscriber_id, token, platform, kind, vouched, registered_at)
        VALUES ($1, $2, $3, $4, $5, $6)
        ON CONFLICT (project_id, token) DO UPDATE
        SET subscriber_id = $1, platform = $3, kind = $4, registered_at = $6,
            vouched = $5 OR (d.vouched AND d.subscriber_id = $1)
        """,
        *(subscriber_id, device.token, device.platform, device.kind, vouched, tx.now),
    )
    stalest = await tx.fetch(
        "SELECT token FROM devices WHERE subscriber_id = $1"
        " ORDER BY vouched DESC, registered_at DESC OFFSET $2",
        *(subscriber_id, MAX_DEVICES),
    )
    await drop_devices(tx, [token for (token,) in stalest])


async def drop_devices(tx: Tx, tokens: Collection[str]) -> None:
    if tokens:
        await tx.execute(
            "DELETE FROM devices WHERE project_id = current_project() AND token = ANY($1)",
            list(tokens),
        )


@subscriber_part("devices")
async def _load_devices(tx: Tx, subscribers: Subscribers, _below: set[Parts]) -> None:
    for subscriber in subscribers.values():
        subscriber["devices"] = []
    for subscriber_id, token, platform, kind in await tx.fetch(
        "SELECT subscriber_id, token, platform, kind FROM devices d"
        f" WHERE subscriber_id = ANY($1) AND {REACHABLE} ORDER BY subscriber_id, token",
        list(subscribers),
    ):
        device = {"token": token, "platform": platform, "kind": kind}
        subscribers[subscriber_id]["devices"].append(device)
