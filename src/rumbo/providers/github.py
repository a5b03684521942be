import re
import time
from contextlib import AbstractAsyncContextManager, nullcontext
from datetime import timedelta
from functools import partial

import orjson
from pydantic import Field
from yarl import URL

from rumbo.providers.base import (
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
from rumbo.providers.network import Network, Response, Unreachable, WebAddress

_LONGEST_TITLE = 256
_LONGEST_TEXT = 60_000


class GitHub(Provider):
    """Opens issues in one repository."""

    provider_type = "github"
    label = "GitHub"
    channel = "github"

    repository: str = Field(pattern=r"^[\w-]+/[\w.-]*[\w-]$", max_length=200)
    """As owner/name."""
    token: Secret
    """It needs to be allowed to write issues."""
    base_url: WebAddress = "https://api.github.com"
    rate_per_second: float | None = Field(1, ge=0.001, le=1_000_000)
    """Over all workers together."""

    def open(self, network: Network) -> AbstractAsyncContextManager[Sender]:
        return nullcontext(partial(self._send, network))

    async def _send(self, network: Network, message: Message) -> Outcome:
        title = " ".join(message.parts["title"].split()).replace("@", "@\N{ZERO WIDTH SPACE}")
        issue = {
            "title": title[:_LONGEST_TITLE],
            "body": _as_typed(message.parts["body"][:_LONGEST_TEXT]),
            "labels": message.parts["labels"],
        }
        headers = {
            "Authorization": f"Bearer {self.token.get_secret_value()}",
            "Accept": "application/vnd.github+json",
            "X-GitHub-Api-Version": "2022-11-28",
            "Content-Type": "application/json",
        }
        url = URL(self.base_url) / "repos" / self.repository / "issues"
        try:
            answer = await network.request("POST", url, headers, orjson.dumps(issue), seconds=15)
        except Unreachable as error:
            return Retry(str(error), may_have_arrived=error.may_have_arrived)
        return _outcome(answer)


def _as_typed(text: str) -> str:
    """In a code block nothing is a mention. The fence is longer than any that the text holds."""
    text = re.sub("`{20,}", "`" * 20, text)
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}text\n{text}\n{fence}"


def _outcome(answer: Response) -> Outcome:
    code, said = answer.status, f"GitHub answered {answer.status}."
    if code == 201:
        return Sent(response=orjson.loads(answer.body)["html_url"], code=code)
    spent = answer.headers.get("x-ratelimit-remaining") == "0"
    # The limit on creations may come with neither header.
    limited = spent or answer.retry_after or b"rate limit" in answer.body
    if code == 429 or (code == 403 and limited):
        reset = float(answer.headers.get("x-ratelimit-reset", 0)) - time.time() if spent else 60
        wait = answer.retry_after or timedelta(seconds=min(max(reset, 1), 3_600))
        return Throttled("GitHub's rate limit has been reached.", wait, code=code)
    if code in (301, 307, 401, 403, 404, 410):
        return Broken(f"{said} Check the token, the repository, and that it has issues.", code=code)
    return Retry(said, code=code) if code >= 500 else Rejected(said, code=code)
