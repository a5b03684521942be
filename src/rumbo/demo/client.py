from typing import Any

import aiohttp

from rumbo.engine.model import Json


class Client:
    """Just enough of an API client to fill the demo project."""

    def __init__(self, http: aiohttp.ClientSession) -> None:
        self._http = http

    async def _call(self, method: str, path: str, body: Json | None = None) -> Any:
        async with self._http.request(method, f"/api{path}", json=body) as answer:
            if not answer.ok:
                raise RuntimeError(f"{method} {path}: {await answer.text()}")
            return await answer.json()

    async def get(self, path: str) -> Any:
        return await self._call("GET", path)

    async def put(self, path: str, body: Json) -> Any:
        return await self._call("PUT", path, body)

    async def post(self, path: str, body: Json | None = None) -> Any:
        return await self._call("POST", path, body)

    async def publish(self, key: str, document: Json) -> None:
        await self.put(f"/workflows/{key}", document)
        await self.post(f"/workflows/{key}/publish")
