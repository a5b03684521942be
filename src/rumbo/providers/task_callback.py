from contextlib import AbstractAsyncContextManager, nullcontext
from datetime import timedelta

from rumbo.providers.base import Message, Outcome, Provider, Sender
from rumbo.providers.network import Network
from rumbo.providers.webhook import ATTEMPTS, Webhook, climb_ladder


class TaskCallback(Provider):
    """Rumbo's own connector for tasks' callbacks. Each brings its address and its secret."""

    provider_type = "task_callback"
    label = "Task callbacks"
    channel = "callback"
    deduplicates = True
    built_in = True

    def retry_delay(self, attempts: int) -> timedelta | None:
        return climb_ladder(attempts, ATTEMPTS)

    def open(self, network: Network) -> AbstractAsyncContextManager[Sender]:
        async def send(message: Message) -> Outcome:
            endpoint = Webhook(url=message.parts["url"], secret=message.parts["secret"])
            return await endpoint.send(network, message)

        return nullcontext(send)
