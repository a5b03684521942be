from collections.abc import Iterable

from rumbo.engine.paths import Path
from rumbo.engine.trigger import Trigger


class InboundWebhook(Trigger):
    """Starts when another system posts to the workflow's secret address."""

    trigger_type = "webhook.inbound"
    label = "Incoming webhook"

    subscriber: Path | None = None
    """Where to read the external id of the person, such as trigger.data.customer_id."""

    def provides(self) -> Iterable[str]:
        return ("subscriber",) if self.subscriber else ()

    def listens_to(self) -> str:
        return "its address"
