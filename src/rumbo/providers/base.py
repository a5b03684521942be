"""What a provider is. Defining one registers it."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, ClassVar
from uuid import UUID

from pydantic import Field, SecretStr

from rumbo.engine.model import Json, Model
from rumbo.providers.callbacks import Callback, Receipt
from rumbo.providers.network import Network

PROVIDERS: dict[str, type["Provider"]] = {}

TEST_TEXT = "This is a test from Rumbo. The connector works."

Secret = Annotated[SecretStr, Field(max_length=10_000)]


@dataclass(slots=True)
class Message:
    id: int
    address: str | None
    parts: Json
    """What the action gave, with its templates rendered."""
    created_at: datetime


@dataclass(slots=True, kw_only=True)
class _Answer:
    code: int | None = None
    response: str | None = None


@dataclass(slots=True)
class Sent(_Answer):
    provider_id: str | None = None
    result: Json | None = None
    """Passed to the run that waits for the outcome."""


@dataclass(slots=True)
class Retry(_Answer):
    """It failed, and may work later. This costs a try."""

    reason: str
    after: timedelta | None = None
    may_have_arrived: bool = False
    schedule: Callable[[int], timedelta | None] | None = None
    """Replaces the provider's `retry_delay`, for a message that has a policy of its own."""


@dataclass(slots=True)
class Rejected(_Answer):
    """Trying again cannot help."""

    reason: str
    dead_address: bool = False


@dataclass(slots=True)
class Throttled(_Answer):
    """The provider wants fewer messages. The connector waits, at no cost of a try."""

    reason: str
    after: timedelta | None = None


@dataclass(slots=True)
class Broken(_Answer):
    """No message would get through. The connector holds them all, and says why."""

    reason: str
    after: timedelta | None = None


Outcome = Sent | Retry | Rejected | Throttled | Broken
Sender = Callable[[Message], Awaitable[Outcome]]
# Gets a key that is the same for every try of the batch, and gives an outcome for each message.
BatchSender = Callable[[UUID, Sequence[Message]], Awaitable[Sequence[Outcome]]]


class Provider(Model):
    """The fields are a connector's config, and the docstring is its help."""

    provider_type: ClassVar[str] = ""
    label: ClassVar[str]
    channel: ClassVar[str]
    deduplicates: ClassVar[bool] = False
    """Whether the receiver can tell that a message is a repeat."""
    destination_fields: ClassVar[tuple[str, ...]] = ("base_url",)
    """Changing one of these needs the secrets again, or they could be sent anywhere."""
    built_in: ClassVar[bool] = False
    """Rumbo makes its connectors, under keys in brackets, and users never see them."""
    unshown: ClassVar[tuple[str, ...]] = ()
    """Fields that `replacing` keeps, and the API leaves out."""
    batch_size: ClassVar[int] = 1
    """Above one, it has `open_batches` instead of `open`."""
    calls_back: ClassVar[bool] = False
    """Whether its connectors have an `inbound_url`, whose requests go to `receive`."""
    sample: ClassVar[Json | None] = None
    """The parts of the message that a connector's test sends."""

    _inbound_url: str | None = None

    rate_per_second: float | None = Field(None, ge=0.001, le=1_000_000)
    """Over all workers together."""
    connections: int = Field(100, ge=1, le=1_000)
    """How many messages may be on their way at once, over all workers together."""

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: object) -> None:
        if cls.provider_type:
            PROVIDERS[cls.provider_type] = cls

    def open(self, network: Network) -> AbstractAsyncContextManager[Sender]:
        """Gives a function that sends one message, and may be called many times at once."""
        raise NotImplementedError

    async def check(self, network: Network) -> Outcome | None:
        """Tries the config without sending anything: `Sent` if good, None if it cannot tell."""
        return None

    def open_batches(self, network: Network) -> AbstractAsyncContextManager[BatchSender]:
        raise NotImplementedError

    def seconds_for(self, messages: int) -> float:
        """How much of its rate limit one request with that many messages spends."""
        return messages / self.rate_per_second if self.rate_per_second else 0

    @property
    def inbound_url(self) -> str | None:
        return self._inbound_url

    def listen_at(self, url: str) -> None:
        self._inbound_url = url

    def receive(self, callback: Callback) -> Receipt:
        """Reads a callback, with no I/O. Raises `Unauthorized` unless the provider sent it."""
        raise NotImplementedError

    def replacing(self, previous: "Provider | None", now: datetime) -> "Provider":
        """The config to store, where it carries something over from the one before."""
        return self

    def retry_delay(self, attempts: int) -> timedelta | None:
        """The wait after this many failed tries, or None when they have run out."""
        return timedelta(seconds=30) if attempts < 3 else None
