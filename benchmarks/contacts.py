"""WhatsApp and its users in one light process: it takes sends, and posts signed webhooks."""

import asyncio
import json
import time
from contextlib import asynccontextmanager

import aiohttp
from aiohttp import web

from tests.support.whatsapp import WhatsApp, envelope, message, signed


class Contacts:
    def __init__(self):
        self.questions, self.expected, self.webhook_seconds, self.sent = {}, {}, [], 0

    @classmethod
    @asynccontextmanager
    async def connected_to(cls, api):
        contacts = cls()
        async with WhatsApp() as whatsapp, aiohttp.ClientSession() as contacts.http:
            whatsapp.respond = contacts._take_send
            await whatsapp.connect(api, rate_per_second=None)
            contacts.url = whatsapp.inbound_url
            yield contacts

    async def _take_send(self, request):
        self.sent += 1
        to, id = json.loads(request.body)["to"][1:], f"wamid.OUT{self.sent}"
        self.questions[to] = id
        self.expected.pop(to).set_result(time.monotonic())
        return web.json_response({"messages": [{"id": id}]})

    def _next_message(self, number):
        """A greeting, and from then on a tap on the latest question."""
        if number not in self.questions:
            return message(number, f"GT.{number}", text={"body": "Hola"})
        tap = {"type": "button_reply", "button_reply": {"id": "more", "title": "More"}}
        return message(
            number, f"GT.{number}", interactive=tap, context={"id": self.questions[number]}
        )

    async def turn(self, *numbers):
        """Posts one webhook, and returns the seconds until each of its senders had an answer."""
        answers = [self.expected.setdefault(number, asyncio.Future()) for number in numbers]
        raw, headers = signed(envelope(messages=list(map(self._next_message, numbers))))
        began = time.monotonic()
        async with self.http.post(self.url, data=raw, headers=headers) as answer:
            answer.raise_for_status()
        self.webhook_seconds.append(time.monotonic() - began)
        return max(await asyncio.wait_for(asyncio.gather(*answers), 120)) - began
