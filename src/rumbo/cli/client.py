"""The API client of the commands that talk to a server."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

DEFAULT_URL = "http://127.0.0.1:8400"


def segment(key: str) -> str:
    """A key as one part of a path."""
    return quote(key, safe="")


class Client:
    def __init__(self) -> None:
        import urllib3

        from rumbo.errors import SetupError

        self.url = os.environ.get("RUMBO_URL", DEFAULT_URL).rstrip("/")
        if not (key := os.environ.get("RUMBO_API_KEY", "").strip()):
            raise SetupError("Set RUMBO_API_KEY to a secret key of the project.")
        self._http = urllib3.PoolManager(
            headers={"Authorization": f"Bearer {key}"},
            timeout=urllib3.Timeout(connect=10, read=600),
            retries=False,
        )

    def call(self, method: str, path: str, body: Any = None, **query: object) -> Any:
        """The answer to a call under /api. Raises the `Refusal` that the server answers."""
        if query:
            path += "?" + "&".join(f"{name}={segment(str(v))}" for name, v in query.items())
        return self._request(method, path, json=body)

    def upload(self, path: str, file: Path, **fields: str) -> Any:
        return self._request(
            "POST", path, fields={**fields, "file": (file.name, file.read_bytes())}
        )

    def items(self, path: str) -> Iterator[Any]:
        page = self.call("GET", path, limit=1_000)
        yield from page["items"]
        while page["next"]:
            page = self.call("GET", path, limit=1_000, cursor=page["next"])
            yield from page["items"]

    def _request(self, method: str, path: str, **options: Any) -> Any:
        from urllib3.exceptions import HTTPError

        from rumbo.errors import Fault, Refusal, SetupError

        try:
            answer = self._http.request(method, f"{self.url}/api{path}", **options)
            content = json.loads(answer.data or "null")
        except HTTPError as error:
            cause = error.__cause__ or error
            raise SetupError(f"Cannot reach {self.url} (RUMBO_URL): {cause}") from None
        except ValueError:
            message = f"{self.url} (RUMBO_URL) answered {answer.status}, and not as Rumbo does."
            raise SetupError(message) from None
        if answer.status < 300:
            return content
        refusal = Refusal(content["detail"], [Fault(**f) for f in content.get("errors") or ()])
        refusal.status = answer.status
        raise refusal
