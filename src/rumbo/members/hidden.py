"""Values that a message's reader gets, but not those who can read the delivery history."""

from collections.abc import Sequence

from cryptography.fernet import InvalidToken

from rumbo.db.runtime import Tx
from rumbo.delivery.deliveries import Delivery
from rumbo.delivery.gates import gate
from rumbo.delivery.outcomes import Result
from rumbo.engine.model import Json

# Not a namespace of any run's context, so no workflow can supply it.
_SEALED = "(sealed)"


def hidden(tx: Tx, **secrets: str) -> Json:
    """Add this to a message's `values`. Templates get the real ones only as it leaves."""
    return dict.fromkeys(secrets, "#hidden") | {_SEALED: tx.runtime.vault.seal(secrets).decode()}


@gate(1_000)
async def _reveal(tx: Tx, deliveries: Sequence[Delivery]) -> list[Result]:
    unreadable = []
    for delivery in deliveries:
        if (values := delivery.content_values) and _SEALED in values:
            try:
                values.update(tx.runtime.vault.unseal(values[_SEALED].encode()))
            except InvalidToken:
                reason = "Its link was encrypted under another master key."
                unreadable.append(Result(delivery, "skipped", reason))
    return unreadable
