from contextlib import AbstractAsyncContextManager, nullcontext

from rumbo.providers.base import Message, Outcome, Provider, Sender, Sent
from rumbo.providers.network import Network


class Capture(Provider):
    """Takes a test project's messages and sends them nowhere. The history shows them."""

    provider_type = "capture"
    label = "Captured"
    channel = "any"
    deduplicates = True
    built_in = True

    def open(self, network: Network) -> AbstractAsyncContextManager[Sender]:
        async def send(_message: Message) -> Outcome:
            return Sent()

        return nullcontext(send)
