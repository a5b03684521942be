import json
from dataclasses import dataclass

from aiohttp import web


@dataclass
class Received:
    method: str
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Receiver:
    """A real HTTP server that keeps what it gets. Replace `respond` to change its answers."""

    def __init__(self, tls=None):
        self.requests = []
        self.tls = tls

    async def respond(self, request):
        return web.json_response({})

    def answer(self, status, text="", **headers):
        async def respond(_request):
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            return web.Response(status=status, text=text, headers=named)

        self.respond = respond

    async def _handle(self, request):
        received = Received(request.method, request.raw_path, request.headers, await request.read())
        self.requests.append(received)
        return await self.respond(received)

    async def __aenter__(self):
        self.runner = web.ServerRunner(web.Server(self._handle), shutdown_timeout=0.1)
        await self.runner.setup()
        await web.TCPSite(self.runner, "127.0.0.1", 0, ssl_context=self.tls).start()
        self.port = self.runner.addresses[0][1]
        self.url = f"{'https' if self.tls else 'http'}://127.0.0.1:{self.port}"
        return self

    async def __aexit__(self, *_):
        await self.runner.cleanup()

    def connector(self, **config):
        return {"type": "webhook", "config": {"url": f"{self.url}/hook", **config}}
