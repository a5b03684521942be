"""What Discord and Slack share: a secret address that takes one post at a time."""

from contextlib import AbstractAsyncContextManager, nullcontext
from datetime import timedelta
from functools import partial
from typing import ClassVar

import orjson
from pydantic import Field, SecretStr, TypeAdapter, ValidationError, field_validator
from yarl import URL

from rumbo.engine.model import Json
from rumbo.providers.answers import json_of, no_answer
from rumbo.providers.base import (
    TEST_TEXT,
    Broken,
    Message,
    Outcome,
    Provider,
    Rejected,
    Retry,
    Secret,
    Sender,
    Sent,
    Throttled,
)
from rumbo.providers.network import Network, Unreachable, WebAddress

_ADDRESS: TypeAdapter[str] = TypeAdapter(WebAddress)
# Discord bans a machine that keeps calling a deleted webhook. Saving the connector ends the wait.
_AFTER_A_DEAD_ADDRESS = timedelta(days=1)


class TeamChat(Provider):
    channel = "chat"
    destination_fields = ()
    sample = {"text": TEST_TEXT}
    max_characters: ClassVar[int]
    query: ClassVar[dict[str, str]] = {}

    url: Secret
    """The webhook's address. Whoever has it can post, so it is kept as a secret."""
    connections: int = Field(1, ge=1, le=1_000)
    """With one, posts keep their order."""

    @field_validator("url")
    @classmethod
    def _is_an_address(cls, url: SecretStr) -> SecretStr:
        try:
            return SecretStr(_ADDRESS.validate_python(url.get_secret_value()))
        except ValidationError:
            raise ValueError("Give the webhook's whole address, starting with https://.") from None

    def post_of(self, text: str) -> Json:
        """The request's body, in which the text can mention nobody."""
        raise NotImplementedError

    def open(self, network: Network) -> AbstractAsyncContextManager[Sender]:
        url = URL(self.url.get_secret_value()).update_query(self.query)
        return nullcontext(partial(self._send, network, url))

    async def _send(self, network: Network, url: URL, message: Message) -> Outcome:
        text = message.parts["text"]
        if not text.strip():
            return Rejected("The text is empty.")
        # Both count in UTF-16. An alert that is cut short is better than none.
        units = text.encode("utf-16-le")
        if len(units) > 2 * self.max_characters:
            text = units[: 2 * self.max_characters - 2].decode("utf-16-le", "ignore") + "…"
        try:
            answer = await network.request(
                "POST",
                url,
                {"Content-Type": "application/json"},
                orjson.dumps(self.post_of(text)),
                seconds=15,
                keep=20_000,
            )
        except Unreachable as error:
            return no_answer(error)
        status, said = answer.status, json_of(answer)
        if 200 <= status < 300:
            return Sent(code=status)
        # Anything longer than an error's name may be a page that echoes the address.
        word = answer.body.decode(errors="replace")
        cause = said.get("message") or (word if word.isidentifier() else "no details")
        reason = f"{self.label} answered {status}: {cause}"[:300]
        if status == 429:
            seconds = said.get("retry_after")
            exact = timedelta(seconds=min(seconds, 3_600)) if type(seconds) is float else None
            return Throttled(reason, exact or answer.retry_after, code=status)
        if status in (401, 403, 404, 410):
            return Broken(reason, _AFTER_A_DEAD_ADDRESS, code=status)
        if status >= 500:
            return Retry(reason, answer.retry_after, code=status)
        return Rejected(reason, code=status)
