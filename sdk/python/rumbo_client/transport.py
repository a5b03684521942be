import json
import random
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import httpx

_WORTH_RETRYING = (429, 502, 503, 504)


class RumboError(Exception):
    """A refusal. `errors` has a `path` and a `message` for each field at fault."""

    def __init__(self, answer: httpx.Response) -> None:
        is_problem = "json" in answer.headers.get("content-type", "")
        problem = answer.json() if is_problem else {}
        super().__init__(problem.get("detail", f"The server answered {answer.status_code}."))
        self.status = answer.status_code
        self.errors: list[dict[str, Any]] = problem.get("errors", [])


def segment(value: object) -> str:
    # Dots too, or an id of ".." would change the path.
    return quote(str(value), safe="").replace(".", "%2E")


def _form(file: str | Path, options: dict[str, Any]) -> dict[str, Any]:
    def text(value: Any) -> str:
        if isinstance(value, list):
            return ",".join(value)
        return value if isinstance(value, str) else json.dumps(value)

    return {
        "data": {name: text(value) for name, value in options.items() if value is not None},
        "files": {"file": (Path(file).name, Path(file).read_bytes())},
    }


class Transport:
    def __init__(self, url: str, key: str, *, retries: int = 4, timeout: float = 60) -> None:
        self.retries = retries
        self.http = httpx.Client(
            base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=timeout
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.http.close()

    def request(
        self,
        method: str,
        path: str,
        body: object = None,
        query: dict[str, Any] | None = None,
        idempotency_key: str | None = None,
        upload: tuple[str | Path, dict[str, Any]] | None = None,
        raw: bool = False,
    ) -> Any:
        """Every try of a POST has the same idempotency key, so it takes effect once."""
        headers = {"Idempotency-Key": idempotency_key or str(uuid.uuid4())}
        params = {name: value for name, value in (query or {}).items() if value is not None}
        content = _form(*upload) if upload else {"json": body}
        tries = 0
        while True:
            wait = random.uniform(0.1, 0.25) * 2**tries
            try:
                answer = self.http.request(method, path, params=params, headers=headers, **content)
            except httpx.TransportError:
                if tries == self.retries:
                    raise
            else:
                if answer.is_success and raw:
                    return answer.content
                if answer.is_success:
                    return answer.json() if answer.content else None
                if answer.status_code not in _WORTH_RETRYING or tries == self.retries:
                    raise RumboError(answer)
                asked = answer.headers.get("retry-after", "")
                wait = min(int(asked), 60) if asked.isdigit() else wait
            time.sleep(wait)
            tries += 1

    def pages(self, path: str, query: dict[str, Any]) -> Iterator[Any]:
        """The items of every page, fetched as they are needed."""
        cursor = None
        while True:
            page = self.request("GET", path, query={**query, "cursor": cursor})
            yield from page["items"]
            if (cursor := page["next"]) is None:
                return
